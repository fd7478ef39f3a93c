// Swaps a model under load. Threads score a penguin again and again, as a service's would score
// requests, while the main one takes in each new file. Enter ends it.
//
//     service penguins.cpg

#include <poll.h>
#include <unistd.h>

#include <future>
#include <iostream>
#include <map>
#include <stop_token>
#include <vector>

#include "model_file.h"

namespace service {
namespace {

/// How often each model gave each answer.
using Tally = std::map<std::string, int64_t>;

Tally Score(const ModelFile& file, const std::stop_token& stop) {
  using coppice::Tensor;
  const coppice::NamedValues penguin = {
      {"island", Tensor::Of({"Dream"})},          {"sex", Tensor::Of({"female"})},
      {"bill_length_mm", Tensor::Of({46.5F})},    {"bill_depth_mm", Tensor::Of({17.9F})},
      {"flipper_length_mm", Tensor::Of({192.F})}, {"body_mass_g", Tensor::Of({3500.F})}};
  Tally tally;
  while (!stop.stop_requested()) {
    // This copy keeps the model alive until the answer is made, whatever is swapped in meanwhile.
    const std::shared_ptr<const Model> model = file.current();
    const coppice::NamedValues answer = model->session.Predict(penguin);
    ++tally[model->fingerprint + ' ' +
            std::string(answer.at("classes").values<std::string_view>()[0])];
  }
  return tally;
}

void Serve(const std::string& path) {
  ModelFile file(path);
  std::stop_source stop;
  std::vector<std::future<Tally>> threads(2);
  for (std::future<Tally>& thread : threads)
    thread = std::async(std::launch::async, Score, std::cref(file), stop.get_token());
  for (pollfd input = {STDIN_FILENO, POLLIN, 0}; poll(&input, 1, 100) == 0;) file.Refresh();
  stop.request_stop();
  for (std::future<Tally>& thread : threads) {
    for (const auto& [answer, count] : thread.get()) std::cout << answer << ' ' << count << '\n';
  }
}

}  // namespace
}  // namespace service

int main(int argc, char** argv) try {
  service::Serve(argc > 1 ? argv[1] : "penguins.cpg");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
