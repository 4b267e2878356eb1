#include <mutex>
#include <optional>
#include <utility>

#include "baskets/covers.hpp"
#include "sources/data/data_formulas.hpp"
#include "sources/data/data_reader.hpp"
#include "tallyset/size_classes.hpp"
#include "tallyset/source.hpp"

namespace tallyset {
namespace {

class DataSource final : public Source {
 public:
  explicit DataSource(std::shared_ptr<const Dataset> data) : data_(std::move(data)) {}

  const Dictionary& dictionary() const override { return data_->dictionary(); }
  Count basket_count() const override { return data_->basket_count(); }
  const ReadSettings& settings() const override { return data_->settings(); }
  std::uint64_t fingerprint(Context& context) const override {
    const std::scoped_lock lock(fingerprint_mutex_);
    if (!fingerprint_)
      fingerprint_ = tallyset::fingerprint(dictionary(), data_->baskets(), context);
    return *fingerprint_;
  }

  const Dataset* data() const override { return data_.get(); }
  Count stored_min_count() const override { return 0; }
  std::size_t stored_max_size() const override { return kUnlimited; }

  SearchStats search(const SearchOptions& options, Sink& sink, Context& context) const override {
    return tallyset::search(*data_, options, sink, context);
  }

  std::unique_ptr<SupportReader> open_reader(Context& context) const override {
    return make_data_reader(*covers(context), context);
  }

  std::unique_ptr<Counter> open_counter(Count min_count, Context& context) const override {
    return make_counter(data_->baskets(), dictionary().frequent_size(min_count), context);
  }

  std::unique_ptr<FormulaCounter> open_formula_counter(Context& context) const override {
    return std::make_unique<DataFormulas>(*covers(context), context);
  }

  const Covers* covers(Context& context) const override {
    const std::scoped_lock lock(covers_mutex_);
    return covers_ ? &*covers_ : &covers_.emplace(*data_, context);
  }

  const SizeClasses* size_classes(Context& context) const override {
    const std::scoped_lock lock(sizes_mutex_);
    return sizes_ ? &*sizes_ : &sizes_.emplace(make_size_classes(*data_, context));
  }

 private:
  std::shared_ptr<const Dataset> data_;
  mutable std::mutex fingerprint_mutex_;
  mutable std::optional<std::uint64_t> fingerprint_;
  mutable std::mutex covers_mutex_;
  mutable std::optional<Covers> covers_;
  mutable std::mutex sizes_mutex_;
  mutable std::optional<SizeClasses> sizes_;
};

}  // namespace

std::shared_ptr<const Source> make_source(std::shared_ptr<const Dataset> data) {
  return std::make_shared<DataSource>(std::move(data));
}

}  // namespace tallyset
