// Scores one penguin: score penguins.cpg
#include <coppice/session.h>

#include <iostream>

int main(int argc, char** argv) try {
  using coppice::Tensor;
  const coppice::Session session(coppice::Load(argc > 1 ? argv[1] : "penguins.cpg"));
  const auto outputs = session.Predict({{"island", Tensor::Of({"Dream"})},
                                        {"sex", Tensor::Of({"female"})},
                                        {"bill_length_mm", Tensor::Of({46.5F})},
                                        {"bill_depth_mm", Tensor::Of({17.9F})},
                                        {"flipper_length_mm", Tensor::Of({192.F})},
                                        {"body_mass_g", Tensor::Of({3500.F})}},
                                       "predict");
  std::cout << outputs.at("classes").values<std::string_view>()[0] << '\n';  // Chinstrap
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
