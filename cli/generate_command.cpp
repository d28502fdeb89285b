#include "cli/commands.h"
#include "core/text.h"
#include "lab/cell_text.h"
#include "lab/paper_votes.h"
#include "lab/viewpoints.h"

namespace crosscheck::cli {
namespace {

struct GenerateViewpointsOptions {
  lab::ViewpointsRequest request;
  std::filesystem::path out;
};

struct GeneratePaperOptions {
  lab::PaperRequest request;
  std::string noise = fmt::to_string(request.noise);
  std::string adversaries = fmt::to_string(request.adversaries);
  std::string adversary_stake = request.adversary_stake.text();
  std::filesystem::path out;
};

Result<Report> write_generated(const Result<lab::VoteTable>& table, uint64_t seed, const std::filesystem::path& out) {
  CROSSCHECK_TRY(table);
  CROSSCHECK_TRY(lab::write_votes(out, *table));
  return Report{.json = {{"votes", table->votes.size()},
                         {"voters", table->voters.size()},
                         {"relations", table->relations.size()},
                         {"seed", seed},
                         {"out", out.string()}},
                .text = fmt::format("Wrote {} by {} on {} to {}", counted(table->votes.size(), "vote"),
                                    counted(table->voters.size(), "voter"),
                                    counted(table->relations.size(), "relation"), printable(out.string()))};
}

Verdict read_decimal(std::string_view option, const std::string& text, double most, double& value) {
  value = lab::parse_number(text).value_or(-1);
  if (value >= 0 && value <= most) return {};
  return reject(Code::out_of_range, "{} is {:?}; give a number from 0 to {}, such as 0.1", option, text, most);
}

Result<Report> write_paper_votes(const GeneratePaperOptions& options) {
  lab::PaperRequest request = options.request;
  CROSSCHECK_TRY(read_decimal("--noise", options.noise, 100, request.noise));
  CROSSCHECK_TRY(read_decimal("--adversaries", options.adversaries, 1, request.adversaries));
  const auto stake = Amount::parse(options.adversary_stake);
  CROSSCHECK_TRY(stake);
  request.adversary_stake = *stake;
  const lab::PaperGraph graph = lab::generate_paper_graph(request.seed);
  auto report = write_generated(lab::generate_paper_votes(graph, request), request.seed, options.out);
  if (report) report->json["items"] = graph.items;
  return report;
}

void declare_seed_and_file(Command& command, uint64_t& seed, std::filesystem::path& out) {
  command.number("--seed", seed, "The same seed gives the same file");
  command.option("--out", out, "The vote file to write, replacing any of that name").value_name("FILE").required();
}

void add_generate_paper(Command& generate) {
  auto command = generate.add({"paper", "The News Graph paper's synthetic votes",
                               "crosscheck generate paper --noise 0.1 --adversary-stake 3 --out votes.csv"});
  auto& options = command.keep<GeneratePaperOptions>();
  command.option("--noise", options.noise, "The variance of the noise in honest votes").value_name("V");
  command.option("--adversaries", options.adversaries, "Each voter's chance of voting at random").value_name("P");
  command.option("--adversary-stake", options.adversary_stake, "From 1 to 5 tokens; honest voters stake 5")
      .value_name("S");
  command.flag("--balanced", options.request.balanced, "Make honest votes as often -1 or 1 as 0, unlike the paper");
  declare_seed_and_file(command, options.request.seed, options.out);
  command.run([&options] { return write_paper_votes(options); });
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
  declare_seed_and_file(command, options.request.seed, options.out);
  command.run([&options] {
    return write_generated(lab::generate_viewpoints(options.request), options.request.seed, options.out);
  });
  add_generate_paper(generate);
}

}  // namespace crosscheck::cli
