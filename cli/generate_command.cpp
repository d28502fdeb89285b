#include "cli/commands.h"
#include "core/text.h"
#include "lab/viewpoints.h"

namespace crosscheck::cli {
namespace {

struct GenerateViewpointsOptions {
  lab::ViewpointsRequest request;
  std::filesystem::path out;
};

Result<Report> write_viewpoints(const GenerateViewpointsOptions& options) {
  const lab::ViewpointsRequest& request = options.request;
  const auto generated = lab::generate_viewpoints(request);
  CROSSCHECK_TRY(generated);
  CROSSCHECK_TRY(lab::write_votes(options.out, *generated));
  return Report{.json = {{"votes", request.votes},
                         {"voters", request.voters},
                         {"relations", request.relations},
                         {"seed", request.seed},
                         {"out", options.out.string()}},
                .text = fmt::format("Wrote {} by {} on {} to {}", counted(request.votes, "vote"),
                                    counted(request.voters, "voter"), counted(request.relations, "relation"),
                                    printable(options.out.string()))};
}

}  // namespace

void add_generate_commands(Command program) {
  const std::string example = "crosscheck generate viewpoints --voters 60 --relations 120 --votes 3000 --out votes.csv";
  auto generate = program.add({"generate", "Make up a vote file", example});
  auto command = generate.add({"viewpoints", "Votes by a majority, a minority and some random voters", example});
  auto& options = command.keep<GenerateViewpointsOptions>();
  command.number("--voters", options.request.voters, "How many voters", 1, lab::max_generated_votes);
  command.number("--relations", options.request.relations, "How many relations", 1, lab::max_generated_votes);
  command.number("--votes", options.request.votes, "How many votes in all", 1, lab::max_generated_votes);
  command.number("--seed", options.request.seed, "The same seed gives the same file");
  command.option("--out", options.out, "The vote file to write, replacing any of that name")
      .value_name("FILE")
      .required();
  command.run([&options] { return write_viewpoints(options); });
}

}  // namespace crosscheck::cli
