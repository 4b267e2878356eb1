#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "tallyset/types.hpp"

namespace tallyset {

/// Edges of a SupportGraph that wait for their lists, cut into tasks of about equal work. They
/// belong to sets of one size, which come in the order of the trie.
class Round {
 public:
  [[nodiscard]] std::size_t task_count() const { return tasks_.size(); }

  /// Adds edges [begin, end) of the set of `items`. Each may take about `lists` lists to make.
  void add(ItemSpan items, std::size_t begin, std::size_t end, std::size_t lists) {
    while (begin < end) {
      if (tasks_.empty() || tasks_.back().work >= kTaskWork) tasks_.emplace_back();
      Task& task = tasks_.back();
      // Making a list may also take a look at each sibling before it.
      const std::size_t each = 16 * lists + std::min<std::size_t>(begin, 256);
      const std::size_t taken = std::min(end - begin, (kTaskWork - task.work) / each + 1);
      task.words.push_back(static_cast<std::uint32_t>(begin));
      task.words.push_back(static_cast<std::uint32_t>(begin + taken));
      task.words.insert(task.words.end(), items.begin(), items.end());
      task.work += taken * each;
      begin += taken;
    }
  }

  void append(Round later) {
    for (Task& task : later.tasks_) {
      if (tasks_.empty() || tasks_.back().work + task.work > kTaskWork) {
        tasks_.push_back(std::move(task));
      } else {
        Task& last = tasks_.back();
        last.words.insert(last.words.end(), task.words.begin(), task.words.end());
        last.work += task.work;
      }
    }
  }

  /// Calls `visit(items, begin, end)` for what one task holds, and frees it. Sets have `size`
  /// items.
  template <typename Visit>
  void take(std::size_t task, std::size_t size, const Visit& visit) {
    const std::vector<std::uint32_t> words = std::move(tasks_[task].words);
    for (std::size_t at = 0; at < words.size(); at += 2 + size) {
      visit(ItemSpan(words).subspan(at + 2, size), words[at], words[at + 1]);
    }
  }

 private:
  /// Under a millisecond, in edges visited.
  static constexpr std::size_t kTaskWork = std::size_t{1} << 16U;

  struct Task {
    /// For each range of edges: its begin, its end, and the items of its set.
    std::vector<std::uint32_t> words;
    std::size_t work = 0;
  };

  std::vector<Task> tasks_;
};

}  // namespace tallyset
