#include "models/calibration/regression_tree.h"

#include <xgboost/c_api.h>

#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>

#include "support/error.h"

namespace truecost {
namespace {

using Handle = std::unique_ptr<void, int (*)(void*)>;

void require(int status) {
  if (status != 0) throw Error("XGBoost failed: {}", XGBGetLastError());
}

Handle matrix_of(std::span<const Example> examples) {
  std::vector<float> cells;
  std::vector<float> targets;
  std::vector<float> weights;
  for (const Example& example : examples) {
    cells.insert(cells.end(), example.features.values.begin(), example.features.values.end());
    targets.push_back(static_cast<float>(example.target));
    weights.push_back(static_cast<float>(example.weight));
  }
  DMatrixHandle made = nullptr;
  require(XGDMatrixCreateFromMat_omp(cells.data(), examples.size(), kFeatureCount, NAN, &made,
                                     /*nthread=*/1));
  Handle matrix(made, XGDMatrixFree);
  require(XGDMatrixSetFloatInfo(made, "label", targets.data(), targets.size()));
  require(XGDMatrixSetFloatInfo(made, "weight", weights.data(), weights.size()));
  return matrix;
}

void add_leaves(const nlohmann::json& node, const Condition& above, std::vector<Condition>& all) {
  if (node.contains("leaf")) {
    all.push_back(above);
    return;
  }
  // Features are named f0, f1 and so on.
  const auto feature =
      static_cast<Feature>(std::stoi(node.at("split").get<std::string>().substr(1)));
  const auto limit = static_cast<int>(std::ceil(node.at("split_condition").get<double>()));
  for (const nlohmann::json& child : node.at("children")) {
    add_leaves(child, above.with({feature, child.at("nodeid") == node.at("no"), limit}), all);
  }
}

}  // namespace

std::vector<Condition> grow_tree(std::span<const Example> examples, int depth) {
  if (depth == 0 || examples.empty()) return {Condition()};
  const Handle matrix = matrix_of(examples);
  DMatrixHandle data = matrix.get();
  BoosterHandle made = nullptr;
  require(XGBoosterCreate(&data, 1, &made));
  const Handle booster(made, XGBoosterFree);
  require(XGBoosterSetParam(made, "max_depth", std::to_string(depth).c_str()));
  // A leaf holds at least three sure examples, and a split explains more than one would.
  for (const auto& [name, value] : {std::pair{"min_child_weight", "3"},
                                    {"gamma", "0.04"},
                                    {"base_score", "0"},
                                    {"tree_method", "exact"},
                                    {"nthread", "1"},
                                    {"verbosity", "0"}}) {
    require(XGBoosterSetParam(made, name, value));
  }
  require(XGBoosterUpdateOneIter(made, 0, data));
  bst_ulong count = 0;
  const char** trees = nullptr;
  require(XGBoosterDumpModelEx(made, "", /*with_stats=*/0, "json", &count, &trees));
  std::vector<Condition> leaves;
  add_leaves(nlohmann::json::parse(*trees), {}, leaves);
  return leaves;
}

}  // namespace truecost
