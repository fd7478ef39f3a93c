// Scores one penguin with the scikit-learn pipeline of docs/scikit-learn.md.

#include <coppice/error.h>
#include <coppice/sample.h>

#include <iostream>

int main() try {
  const coppice::Session session(coppice::Load("species.cpg"));
  coppice::Verify(session);
  const coppice::NamedValues answers = session.Predict({
      {"island", coppice::Tensor::Of({"Biscoe"})},
      {"sex", coppice::Tensor::Of({""})},
      {"bill_length_mm", coppice::Tensor::Of({47.5})},
      {"body_mass_g", coppice::Tensor::Of({5200.0})},
  });
  std::cout << answers.at("label").values<std::string_view>()[0] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
