#pragma once

#include <cstddef>

/// Thresholds that change speed or memory and never a result, each with its reason.
namespace tallyset::tuning {

// ---- Reading

/// Items that one task counts or renumbers: a few tenths of a millisecond, well above the cost of
/// starting a thread.
inline constexpr std::size_t kItemsPerReadTask = std::size_t{1} << 18U;
/// A one-hot matrix becomes baskets in runs of this many 64-row words: enough for several cache
/// lines of each column, and few enough for a table of 10,000 rows to be shared among threads.
inline constexpr std::size_t kOneHotWordsPerTask = 64;

/// Bytes of text that one task reads and parses. They stay in the second-level cache between the
/// two, and a buffer this small costs few page faults.
inline constexpr std::size_t kReadBlockBytes = std::size_t{128} << 10U;

/// Bytes that are read at a time from the top of a file, before its blocks.
inline constexpr std::size_t kHeaderBytes = std::size_t{16} << 10U;

/// A hash table of labels with up to this many slots (16 bytes each) stays in the second-level
/// cache, and needs no prefetching.
inline constexpr std::size_t kCachedLabelSlots = std::size_t{1} << 14U;

/// The same for a table of counts, at 8 bytes each.
inline constexpr std::size_t kCachedTallies = std::size_t{1} << 17U;

/// Cells that wait to be looked up together: enough for their cache misses to overlap, and few
/// enough to stay in the first-level cache.
inline constexpr std::size_t kPendingCells = 1024;

/// Labels from all threads up to which one thread merges them.
inline constexpr std::size_t kSerialMergeLabels = std::size_t{1} << 15U;

/// Blocks for each thread between two checks for errors, for a file and for a stream. A stream's
/// blocks are all in memory at once.
inline constexpr std::size_t kFileBlocksPerRound = 256;
inline constexpr std::size_t kStreamBlocksPerRound = 16;

/// Integer labels below this index a table directly, at 8 bytes each for each thread, up to the
/// largest one met. Larger ones are hashed like text.
inline constexpr std::size_t kDirectLabels = std::size_t{1} << 22U;
/// Cells of a NumPy matrix that one task reads, well above the cost of starting a thread.
inline constexpr std::size_t kMatrixCellsPerTask = std::size_t{1} << 21U;
/// Values of a Python column whose codes are remembered, at 16 bytes each.
inline constexpr std::size_t kMostRecentCells = std::size_t{1} << 16U;
/// A wide table's cells wait for at least this many rows, since they are looked up by column.
inline constexpr std::size_t kFewestPendingRows = 32;
/// Up to this many bytes of a reader's codes, small pages cost less than clearing a huge one.
inline constexpr std::size_t kSmallPagedCodeBytes = std::size_t{128} << 10U;

// ---- Handing results to sinks

/// Items in the listing of one batch. Its text then stays in the second-level cache.
inline constexpr std::size_t kBatchLoad = 65'536;
/// Optional items in one family, so that a family is a small part of a batch.
inline constexpr std::size_t kMostOptionalItems = 8;
/// Compact output that may wait for earlier tasks before workers keep to the front of the order.
inline constexpr std::size_t kHeldBytes = std::size_t{12} << 20U;
/// Held batches that a worker may prepare ahead of their commit, so that none idles for a slower
/// one.
inline constexpr std::size_t kLanesPerThread = 3;
/// What a prepared lane is taken to hold at least: a batch's items, expanded.
inline constexpr std::size_t kLeastLaneBytes = kBatchLoad * 4;
/// How long a task runs before it shares what is left: long against the cost of a fork, short
/// enough that its output fits in the cache.
inline constexpr int kTurnMicroseconds = 500;
/// A turn also ends after this many batches, since a dense search fills them very fast.
inline constexpr std::size_t kTurnBatches = 12;
/// How long a worker waits busily before it sleeps; being woken takes about as long.
inline constexpr int kSpinMicroseconds = 60;
/// A guess at the cost of a task that accounts for none itself.
inline constexpr std::size_t kTaskNanoseconds = 2'000;
/// Work between two readings of the clock.
inline constexpr int kPollNanoseconds = 30'000;

// ---- Top sets and sorting

/// Sets that one task copies or hands on: some tens of microseconds.
inline constexpr std::size_t kSetsPerTask = 2048;
/// Sets that a trial threshold may list beyond those wanted before a higher one is tried. They cost
/// a few milliseconds, about what another pass over the data does.
inline constexpr std::size_t kTopTrialSets = 100'000;
/// Up to this many labels, a comparison sort costs less than making keys for a radix sort.
inline constexpr std::size_t kFewLabels = 16;
/// Items that join a sorted set one by one. That is quadratic, so more are sorted with the rest.
inline constexpr std::size_t kMostInsertions = 24;
/// Asking how much memory is left costs a system call, so a result asks after this much growth.
inline constexpr std::size_t kBytesBetweenMemoryChecks = std::size_t{1} << 20U;

// ---- Writing

/// The ends of lines are remembered for this many counts. Most sets are near the threshold.
inline constexpr std::size_t kCachedEndings = 4096;
/// A set of more items is sorted whole, since keeping the text of each prefix is quadratic.
inline constexpr std::size_t kMostPrefixTexts = 48;
/// Contingency tables are formatted in parallel up to this much text a batch, and the rest in turn.
inline constexpr std::size_t kCellTextBytes = std::size_t{2} << 20U;
/// Text is gathered up to this size before a write, so that system calls cost little beside it.
inline constexpr std::size_t kWriteBytes = std::size_t{32} << 10U;
/// One task formats this many records. Their text, about 200 KB, stays in the second-level cache.
inline constexpr std::size_t kRecordsPerPiece = 2048;
/// Tasks for each thread between two writes: enough that starting the threads costs a few percent.
inline constexpr std::size_t kPiecesPerThread = 8;
/// The text of 2^this reals is remembered, in 128 KB for each thread.
inline constexpr unsigned kRealCacheBits = 12;

// ---- Preparing rows

/// Fewer rows than this are cheaper to mine than to merge.
inline constexpr std::size_t kLeastRowsToMerge = 4096;
/// Equal rows are merged when at most this share of a sample's items lies in rows seen once.
/// Weighted counting is slower, so a smaller saving does not pay.
inline constexpr double kMostUnrepeatedShare = 0.25;
/// Entries gathered at once; with their row numbers they fit in the second-level cache.
inline constexpr std::size_t kBlockEntries = 65'536;
/// The same for scattered rows, which cost far more to gather twice than to keep out of the cache.
inline constexpr std::size_t kScatteredEntries = std::size_t{1} << 21U;
/// Reading every item's count in vectors beats going over the entries again, up to this many
/// items for each entry.
inline constexpr std::size_t kItemsPerEntryToScan = 6;
/// Rows in one task of a threaded pass over the data. A multiple of 512, so that two tasks never
/// share a cache line of a bit matrix.
inline constexpr std::size_t kRowsPerTask = 16'384;

// ---- Level-wise search

/// Pairs are counted on a bit matrix of all rows when one cell in this many is set.
inline constexpr std::size_t kDenseCellsPerEntry = 24;
/// Bit matrices kept from level to level, unless the data itself is larger.
inline constexpr std::size_t kKeptMatrixBytes = std::size_t{40} << 20U;
/// On at most this many rows, counting a candidate is cheaper than looking up its subsets.
inline constexpr std::size_t kCheapCountRows = 4096;
/// Columns are counted in stretches of this many words, which keeps them in the cache while many
/// candidates read them.
inline constexpr std::size_t kTileWords = 512;

// ---- Depth-first search

/// With this few candidates, a table of all their subsets is cheaper than a search. It stays in
/// the first-level cache, at 4 bytes a subset for frequent sets and 12 for closed ones.
inline constexpr std::size_t kFrequentCubeItems = 12;
inline constexpr std::size_t kClosedCubeItems = 10;
/// Cycles for one set on a bit matrix, beside one for each word, against the cycles to turn one
/// row into a mask and merge it.
inline constexpr std::size_t kMatrixSetCycles = 150;
inline constexpr std::size_t kMaskRowCycles = 8;
/// Row masks pay where sets hold at least one in this many candidates. A shallower search neither
/// merges rows nor fills its tables of subsets.
inline constexpr std::size_t kMostItemsPerDepth = 5;
/// Packing a column costs as much as counting it some ten times, so it must drop many rows, for
/// many counts to come.
inline constexpr double kMostRowsKeptToPack = 0.6;
inline constexpr double kLeastSetsToPack = 30;
inline constexpr std::size_t kLeastChildrenToPack = 8;

// ---- Tables and dependence

/// An item in more than one of so many baskets gets a bitmap and not a list. Bitmaps are faster
/// well below this share, but here one already takes four times the list's memory.
inline constexpr std::size_t kCoverBitmapRarity = 128;

/// Subset supports that one reader remembers: about 28 MB, just short of the next doubling.
inline constexpr std::size_t kRememberedSupports = 500'000;

/// A table of more items is counted in one pass over its baskets, which beats 2^k first counts.
inline constexpr std::size_t kTableItemsFromSupports = 12;
/// Parts of a level of the dependence search for each thread, to even out their lengths.
inline constexpr std::size_t kDependenceTasksPerThread = 32;
/// Its candidates in one call of the counter, which bounds what waits to be tested.
inline constexpr std::size_t kDependenceCandidatesPerBatch = 1U << 14U;

// ---- Index and queries

/// Rewritten sets and their terms that a reader remembers between queries: tens of megabytes.
inline constexpr std::size_t kRememberedTerms = std::size_t{1} << 20U;

/// Words of each bitmap that a formula takes at a time, so that its partial results stay in L1.
inline constexpr std::size_t kFormulaBlockWords = 512;

/// Formulas in a task, at most: enough to hide the cost of starting it.
inline constexpr std::size_t kFormulasPerTask = 256;
/// Answers that are written at a time, since a frame holds a copy of its formulas.
inline constexpr std::size_t kAnswersPerFrame = std::size_t{1} << 14U;

// ---- Rules

/// A task's rules, their frame and their text then stay within the second-level cache.
inline constexpr std::size_t kRulesPerTask = 4096;
/// Sets to link or extend, sets whose subsets to look up, and baskets to recommend for, in one
/// task. Each is about a millisecond of work.
inline constexpr std::size_t kRuleSetsPerTask = 4096;
inline constexpr std::size_t kRuleLookupsPerTask = 256;
inline constexpr std::size_t kBasketsPerTask = 256;
/// Tasks that each thread does before their results are handed on, to even out their lengths.
inline constexpr std::size_t kRuleTasksPerThread = 16;
/// Records for each thread in a frame, so that a writer can share it among them all.
inline constexpr std::size_t kFrameRecordsPerThread = 16384;
/// The widest digit of the radix sort of sets, whose counters then fit in that cache.
inline constexpr std::size_t kRuleDigitBits = 14;
/// With required items, the subsets that lack them are counted one by one while that takes at most
/// this many bitmap words (a fifth of a second), each look-up costing the overhead besides.
inline constexpr std::size_t kRuleLookupWords = 100'000'000;
inline constexpr std::size_t kRuleLookupOverhead = 256;
/// An item in under one basket of so many is in so few sets that look-ups always win.
inline constexpr std::size_t kRuleRareItemRatio = 16;
/// Counting one item of a row costs about as much as intersecting this many bitmap words.
inline constexpr std::size_t kRuleWordsPerRowItem = 3;

// ---- Counting on a cluster

/// Candidates in one request. A request costs a pass over the data and about a second of
/// scheduling; this many keep it well under Spark Connect's message limit of 128 MB.
inline constexpr std::size_t kClusterBatchSize = std::size_t{1} << 20U;
/// The most distinct pairs in one block, which holds an executor's pair counts to about 400 MB.
inline constexpr std::size_t kClusterBlockPairs = std::size_t{1} << 25U;
/// Counting weighted rows is slower, so merging equal baskets must shrink a block by this factor.
inline constexpr std::size_t kClusterMergeGain = 2;

}  // namespace tallyset::tuning
