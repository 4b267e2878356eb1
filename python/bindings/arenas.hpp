#pragma once

#include <cstddef>

namespace tallyset::python {

/// During its lifetime, the memory for Python's small objects comes from the system in bulk.
/// Otherwise a fault for each fresh page takes longer than making the objects. Needs the GIL.
class BulkArenas {
 public:
  /// `bytes` is about what the objects will take.
  explicit BulkArenas(std::size_t bytes);
  BulkArenas(const BulkArenas&) = delete;
  BulkArenas& operator=(const BulkArenas&) = delete;
  ~BulkArenas();

 private:
  bool installed_ = false;
};

}  // namespace tallyset::python
