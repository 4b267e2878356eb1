#include "arenas.hpp"

#include <nanobind/nanobind.h>

#include <array>
#include <chrono>
#include <mutex>

#include "platform/pages.hpp"
#include "platform/symbols.hpp"

// Python takes its arenas from the system one at a time, and each is smaller than a huge page. So
// the hook here takes a run of them before any is touched, and they then lie side by side. All come
// from Python's own allocator, which frees each as it always does.
namespace tallyset::python {
namespace {

/// Python's PyObjectArenaAllocator. It is documented but outside the stable ABI, so its two
/// functions are looked up when the module runs, and may be missing.
struct ArenaAllocator {
  void* context;
  void* (*allocate)(void* context, std::size_t size);
  void (*release)(void* context, void* arena, std::size_t size);
};
using Accessor = void(ArenaAllocator*);
/// The first Python, 3.15, whose struct is not known to be this one.
constexpr unsigned long kUnknownPython = 0x030F0000;

constexpr std::size_t kArenasInRun = 32;
/// Fewer objects than this mostly fit the arenas that Python has already.
constexpr std::size_t kLeastBytes = 2 * kHugePage;
/// A huge page takes a tenth of this. But some virtual machines lend free huge pages to their host,
/// and getting one back takes milliseconds, so that small pages are several times quicker.
constexpr std::chrono::microseconds kSlowArena(1000);

class Hook {
 public:
  static Hook& instance() {
    static Hook hook;
    return hook;
  }

  bool install() {
    const std::lock_guard lock(mutex_);
    if (installed_ || Py_Version >= kUnknownPython || get_ == nullptr || set_ == nullptr)
      return false;
    get_(&usual_);
    ArenaAllocator hooked = usual_;
    hooked.allocate = hook;
    set_(&hooked);
    installed_ = wants_huge_pages_ = true;
    return true;
  }

  void remove() {
    const std::lock_guard lock(mutex_);
    give_up_huge_pages();
    ArenaAllocator current{};
    get_(&current);
    // A hook that someone has put on top of this one calls it, so then both stay.
    installed_ = current.allocate != hook;
    if (!installed_) set_(&usual_);
  }

 private:
  static void* hook(void* /*context*/, std::size_t size) { return instance().allocate(size); }

  void* allocate(std::size_t size) {
    const std::lock_guard lock(mutex_);
    if (wants_huge_pages_ && spare_count_ == 0) take_run(size);
    const bool is_spare = spare_count_ != 0 && size == arena_size_;
    void* const arena = is_spare ? spare_[--spare_count_] : usual_.allocate(usual_.context, size);
    if (arena == nullptr) return nullptr;
    const auto start = std::chrono::steady_clock::now();
    populate_pages(arena, size);
    if (std::chrono::steady_clock::now() - start > kSlowArena) give_up_huge_pages();
    return arena;
  }

  void take_run(std::size_t size) {
    arena_size_ = size;
    while (spare_count_ < kArenasInRun) {
      void* const arena = usual_.allocate(usual_.context, size);
      if (arena == nullptr) return;
      prefer_huge_pages(arena, size);
      spare_[spare_count_++] = arena;
    }
  }

  void give_up_huge_pages() {
    wants_huge_pages_ = false;
    while (spare_count_ != 0) usual_.release(usual_.context, spare_[--spare_count_], arena_size_);
  }

  Accessor* get_ = reinterpret_cast<Accessor*>(exported_function("PyObject_GetArenaAllocator"));
  Accessor* set_ = reinterpret_cast<Accessor*>(exported_function("PyObject_SetArenaAllocator"));
  /// Interpreters with locks of their own share the allocator.
  std::mutex mutex_;
  bool installed_ = false;
  bool wants_huge_pages_ = false;
  ArenaAllocator usual_{};
  std::array<void*, kArenasInRun> spare_{};
  std::size_t spare_count_ = 0;
  std::size_t arena_size_ = 0;
};

}  // namespace

BulkArenas::BulkArenas(std::size_t bytes)
    : installed_(bytes >= kLeastBytes && Hook::instance().install()) {}

BulkArenas::~BulkArenas() {
  if (installed_) Hook::instance().remove();
}

}  // namespace tallyset::python
