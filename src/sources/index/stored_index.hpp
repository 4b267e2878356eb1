#pragma once

#include <memory>
#include <utility>

#include "sources/index/stored_sets.hpp"
#include "tallyset/index.hpp"

namespace tallyset {

/// An index of sets, with or without its data.
class StoredIndex final : public Index {
 public:
  explicit StoredIndex(std::shared_ptr<const StoredSets> sets,
                       std::shared_ptr<const Source> data = nullptr)
      : sets_(std::move(sets)), data_(std::move(data)) {}

  [[nodiscard]] const IndexInfo* index_info() const override { return &sets_->info(); }
  [[nodiscard]] const Dictionary& dictionary() const override { return sets_->head().dictionary; }
  [[nodiscard]] Count basket_count() const override { return sets_->basket_count(); }
  [[nodiscard]] const ReadSettings& settings() const override { return sets_->head().settings; }
  [[nodiscard]] std::uint64_t fingerprint(Context& /*context*/) const override {
    return info().fingerprint;
  }
  [[nodiscard]] const Dataset* data() const override { return data_ ? data_->data() : nullptr; }
  [[nodiscard]] Count stored_min_count() const override { return info().min_count; }
  [[nodiscard]] std::size_t stored_max_size() const override {
    return data_ ? kUnlimited : info().max_size;
  }
  [[nodiscard]] const Covers* covers(Context& context) const override {
    return data_ ? data_->covers(context) : nullptr;
  }
  [[nodiscard]] const SizeClasses* size_classes(Context& context) const override {
    if (data_) return data_->size_classes(context);
    return sets_->head().sizes ? &*sets_->head().sizes : nullptr;
  }
  [[nodiscard]] std::shared_ptr<const Source> with_data(const std::shared_ptr<const Dataset>& data,
                                                        Context& context) const override;

  SearchStats search(const SearchOptions& options, Sink& sink, Context& context) const override;
  [[nodiscard]] std::unique_ptr<SupportReader> open_reader(Context& context) const override;
  [[nodiscard]] std::unique_ptr<Counter> open_counter(Count min_count,
                                                      Context& context) const override;
  [[nodiscard]] std::unique_ptr<FormulaCounter> open_formula_counter(
      Context& context) const override;

 private:
  std::shared_ptr<const StoredSets> sets_;
  /// Null unless data is attached. It has the index's dictionary.
  std::shared_ptr<const Source> data_;
};

}  // namespace tallyset
