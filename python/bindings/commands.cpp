// Runs any command of the library, and describes them all to python/generate.py.

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <array>
#include <memory>
#include <string>
#include <utility>

#include "arguments.hpp"
#include "job.hpp"
#include "labels.hpp"
#include "platform/output_file.hpp"
#include "read/stores.hpp"
#include "records.hpp"
#include "source.hpp"
#include "stream.hpp"
#include "tallyset/command.hpp"
#include "tallyset/error.hpp"

namespace tallyset::python {
namespace {

/// Passes a command's frames on to a sink.
class FrameOutput final : public Output {
 public:
  FrameOutput(Audience audience, FrameSink sink, std::string call)
      : audience_(audience), sink_(std::move(sink)), spelling_(std::move(call)) {}

  [[nodiscard]] Audience audience() const override { return audience_; }
  [[nodiscard]] const Spelling& spelling() const override { return spelling_; }
  FrameSink records(const Dictionary& /*dictionary*/, bool /*whole*/) override { return sink_; }

 private:
  Audience audience_;
  FrameSink sink_;
  KeywordSpelling spelling_;
};

/// A fact as the Python value that stands for it.
struct FactConverter {
  const Dictionary& dictionary;

  nb::object operator()(std::monostate /*none*/) const { return nb::none(); }
  nb::object operator()(bool flag) const { return nb::bool_(flag); }
  nb::object operator()(Count count) const { return nb::int_(count); }
  nb::object operator()(double real) const { return nb::float_(real); }
  nb::object operator()(const Message& text) const { return message_object(text); }
  nb::object operator()(Frame& frame) const {
    return nb::cast(Records(dictionary, std::move(frame)));
  }
  nb::object operator()(const BigNumber& number) const {
    // int() refuses text of more than 4300 digits, which a basket of 15,000 items gives.
    return nb::int_(nb::module_::import_("decimal").attr("Decimal")(number.digits));
  }
  nb::object operator()(ItemFact fact) const {
    return label_object(dictionary.label(fact.item), dictionary.type(fact.item));
  }
  nb::object operator()(Fact::List& list) const {
    nb::list values;
    for (Fact& fact : list.facts) values.append(std::visit(*this, fact.value));
    return values;
  }
  nb::object operator()(Fact::Group& group) const {
    nb::dict values;
    for (Fact& fact : group.facts) values[fact.name.c_str()] = std::visit(*this, fact.value);
    return values;
  }
};

/// What the command's figures show.
Fact::Group stats_facts(const SearchStats& stats) {
  const auto level_facts = [](const LevelStats& level) {
    return Fact::Group{{{"size", Count{level.size}},
                        {"candidates", level.candidates},
                        {"counted", level.counted},
                        {"free", level.free},
                        {"pruned_by_width", level.pruned_by_width},
                        {"seconds", level.seconds}}};
  };
  const auto phase_facts = [](const PhaseStats& phase) {
    return Fact::List{{{{}, Message(phase.name)}, {{}, phase.seconds}}};
  };
  return {{{"levels", fact_list(stats.levels, level_facts)},
           {"phases", fact_list(stats.phases, phase_facts)}}};
}

/// A call whose keywords have been checked. It runs once.
class PythonCall {
 public:
  PythonCall(std::string_view name, const nb::dict& keywords)
      : call_(std::make_shared<Call>(name)) {
    call_->take(arguments_of(call_->description().options, keywords));
  }

  void supply(std::string id, const OpenedSource& opened) {
    if (id == "source") dictionary_ = opened.source->dictionary();
    call_->supply(std::move(id), opened);
  }

  /// The records, the facts, what the command said, and the source that it built, if any.
  nb::tuple run(const std::string& text, const Job& job) {
    Outcome outcome;
    Frame frame = collect_frames(job, [&](const FrameSink& sink, Context& context) {
      FrameOutput output(Audience::kMemory, sink, text);
      outcome = call_->run(output, context);
    });
    const auto as_is = [](const Message& line) { return line; };
    Fact::Group facts{std::move(outcome.facts)};
    Fact::Group said{{{"found", outcome.found},
                      {"hints", fact_list(outcome.hints, as_is)},
                      {"warnings", fact_list(outcome.warnings, as_is)},
                      {"stats", stats_facts(outcome.stats)}}};
    const FactConverter convert{dictionary_};
    return nb::make_tuple(
        Records(dictionary_, std::move(frame)), convert(facts), convert(said),
        outcome.built ? nb::cast(reading::opened_index(outcome.built)) : nb::none());
  }

  Stream batches(const nb::dict& keywords, const Job& job) {
    std::size_t batch_size = 0;
    OptionTable table;
    table.add("batch-size", "N", batch_size, "");
    table.take(arguments_of(table, keywords));
    const auto produce = [call = call_](const FrameSink& sink, Context& context) {
      FrameOutput output(Audience::kBatches, sink, {});
      call->run(output, context);
    };
    return {dictionary_, produce, batch_size, job};
  }

 private:
  std::shared_ptr<Call> call_;
  Dictionary dictionary_;
};

nb::list describe_options(const OptionTable& table) {
  constexpr std::array kTypeNames{"flag",  "whole", "real",  "share", "text",
                                  "label", "depth", "bytes", "path",  "data"};
  nb::list rows;
  for (const Option& row : table.rows()) {
    if (row.command_only) continue;
    nb::dict described;
    described["id"] = row.id;
    described["keyword"] = keyword_of(row.id);
    described["type"] = kTypeNames.at(static_cast<std::size_t>(row.type));
    described["repeatable"] = row.repeatable;
    described["choices"] = row.choices;
    described["files_only"] = row.files_only;
    described["help"] = message_object(compose(row.help));
    rows.append(described);
  }
  return rows;
}

nb::list describe_commands() {
  nb::list all;
  for (const CommandEntry& command : commands()) {
    Call call(command.name);
    const Description& description = call.description();
    nb::list paragraphs;
    for (const std::string_view text : description.paragraphs) {
      paragraphs.append(message_object(compose(text)));
    }
    nb::dict described;
    described["name"] = command.name;
    described["summary"] = command.summary;
    described["paragraphs"] = paragraphs;
    described["writes_file"] = description.writes == Writes::kFile;
    described["options"] = describe_options(description.options);
    all.append(described);
  }
  return all;
}

}  // namespace

void bind_commands(nb::module_& module) {
  nb::class_<PythonCall>(module, "Call")
      .def(nb::init<std::string_view, const nb::dict&>())
      .def("supply", &PythonCall::supply)
      .def("run", &PythonCall::run)
      .def("batches", &PythonCall::batches);
  module.def("describe_commands", describe_commands);
  module.def("describe_read_options", [] {
    ReadOptions options;
    OptionTable table;
    add_read_options(table, options);
    add_check_options(table, options);
    return describe_options(table);
  });
  module.def("save_text", [](const nb::str& text, const nb::bytes& path) {
    OutputFile file(string_of(path));
    file.write(text_of(text));
    file.commit();
  });
}

}  // namespace tallyset::python
