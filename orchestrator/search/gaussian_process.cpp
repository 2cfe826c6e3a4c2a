#include "search/gaussian_process.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>

namespace gpusweep::search {
namespace {

using Eigen::ArrayXf;
using Eigen::Index;
using Eigen::MatrixXf;
using Eigen::VectorXf;

// So many points are predicted at once, which keeps their numbers in the cache.
constexpr Index block_size = 256;

constexpr float expected_noise = 0.02F;
constexpr float variance_of_log_weights = 2;

// The values' scale is learned too. The belief that it is 1 counts as so many values.
constexpr float trust_in_scale = 3;

}  // namespace

struct gaussian_process::state {
  ArrayXf prior;    // the logarithms of the weights, and last of the noise
  ArrayXf learned;  // likewise
  ArrayXf stride;   // of each, in the next step
  ArrayXf last_slope;
  Index features = 0;
  Index trends = 0;
  VectorXf slopes;
  VectorXf slope_variances;

  MatrixXf points;  // a row for each
  VectorXf values;
  Eigen::LLT<MatrixXf> factors;
  VectorXf coefficients;

  [[nodiscard]] MatrixXf matrix_of(std::span<const float> rows) const {
    const Index width = features + trends;
    return Eigen::Map<const MatrixXf>(rows.data(), width, static_cast<Index>(rows.size()) / width)
        .transpose();
  }

  [[nodiscard]] VectorXf expected(const MatrixXf& at) const {
    return at.rightCols(trends) * slopes;
  }

  // With a row for each of `others`, and a column for each of the points.
  [[nodiscard]] MatrixXf nearness(const MatrixXf& others) const {
    MatrixXf distance = MatrixXf::Zero(others.rows(), points.rows());
    const ArrayXf weights = learned.exp();
    for (Index i = 0; i < points.rows(); ++i) {
      for (Index f = 0; f < features; ++f)
        distance.col(i).array() += weights[f] * (others.col(f).array() - points(i, f)).abs().min(1);
    }
    return (-distance.array().min(30)).exp();
  }

  [[nodiscard]] MatrixXf covariance(const MatrixXf& others, MatrixXf near) const {
    near.noalias() += others.rightCols(trends) * slope_variances.asDiagonal() *
                      points.rightCols(trends).transpose();
    return near;
  }

  MatrixXf solve() {
    MatrixXf near = nearness(points);
    MatrixXf whole = covariance(points, near);
    whole.diagonal().array() += 1e-3F + std::exp(learned[features]);
    factors.compute(whole);
    coefficients = factors.solve(values - expected(points));
    return near;
  }

  // Up the slope of the likelihood, times a log-normal prior. A stride grows while its slope keeps
  // its sign, and shrinks when that turns.
  void learn(const MatrixXf& near) {
    const Index count = points.rows();
    const float precision = (static_cast<float>(count) + trust_in_scale) /
                            (coefficients.dot(values - expected(points)) + trust_in_scale);
    const MatrixXf surprise = precision * coefficients * coefficients.transpose() -
                              factors.solve(MatrixXf::Identity(count, count));
    const MatrixXf pull = surprise.cwiseProduct(near);
    ArrayXf slope = ArrayXf::Zero(features + 1);
    for (Index i = 1; i < count; ++i) {
      for (Index f = 0; f < features; ++f) {
        slope[f] -= (pull.col(i).head(i).array() *
                     (points.col(f).head(i).array() - points(i, f)).abs().min(1))
                        .sum();
      }
    }
    slope[features] = surprise.trace() / 2;
    slope = slope * learned.exp() - (learned - prior) / variance_of_log_weights;
    stride = (slope * last_slope >= 0).select(stride * 1.2F, stride * 0.5F).max(0.05F).min(0.5F);
    learned += slope.sign() * stride;
    last_slope = slope;
  }

  prediction predict(std::span<const float> rows, bool with_deviation) const {
    const auto width = static_cast<std::size_t>(features + trends);
    prediction made;
    while (!rows.empty()) {
      const std::size_t taken = std::min(rows.size(), block_size * width);
      const MatrixXf block = matrix_of(rows.first(taken));
      rows = rows.subspan(taken);
      MatrixXf shared = covariance(block, nearness(block));
      const VectorXf mean = expected(block) + shared * coefficients;
      made.mean.insert(made.mean.end(), mean.begin(), mean.end());
      if (!with_deviation) continue;
      factors.matrixU().solveInPlace<Eigen::OnTheRight>(shared);
      const ArrayXf own = 1 + (block.rightCols(trends).cwiseAbs2() * slope_variances).array();
      const ArrayXf deviation = (own - shared.rowwise().squaredNorm().array()).max(0).sqrt();
      made.deviation.insert(made.deviation.end(), deviation.begin(), deviation.end());
    }
    return made;
  }
};

gaussian_process::gaussian_process(const std::vector<float>& weights,
                                   const std::vector<trend>& trends)
    : state_(std::make_unique<state>()) {
  state& it = *state_;
  it.features = static_cast<Index>(weights.size());
  it.trends = static_cast<Index>(trends.size());
  it.slopes = it.slope_variances = VectorXf(it.trends);
  for (Index i = 0; const trend& each : trends) {
    it.slopes[i] = each.slope;
    it.slope_variances[i++] = each.variance;
  }
  it.prior.resize(it.features + 1);
  it.prior << Eigen::Map<const ArrayXf>(weights.data(), it.features).log(),
      std::log(expected_noise);
  it.learned = it.prior;
  it.stride = ArrayXf::Constant(it.features + 1, 0.2F);
  it.last_slope = ArrayXf::Zero(it.features + 1);
}

gaussian_process::~gaussian_process() = default;
gaussian_process::gaussian_process(gaussian_process&& other) noexcept = default;

void gaussian_process::fit(std::span<const float> rows, std::span<const float> values, int steps) {
  state_->points = state_->matrix_of(rows);
  state_->values = Eigen::Map<const VectorXf>(values.data(), static_cast<Index>(values.size()));
  for (MatrixXf near = state_->solve(); steps > 0; --steps) {
    state_->learn(near);
    near = state_->solve();
  }
}

void gaussian_process::assume(std::span<const float> rows) {
  const std::vector<float> means = predict_mean(rows);
  const auto added = static_cast<Index>(means.size());
  if (added == 0) return;
  state& it = *state_;
  it.points.conservativeResize(it.points.rows() + added, Eigen::NoChange);
  it.points.bottomRows(added) = it.matrix_of(rows);
  it.values.conservativeResize(it.points.rows());
  it.values.tail(added) = Eigen::Map<const VectorXf>(means.data(), added);
  it.solve();
}

gaussian_process::prediction gaussian_process::predict(std::span<const float> rows) const {
  return state_->predict(rows, true);
}

std::vector<float> gaussian_process::crowding() const {
  const VectorXf sums = state_->nearness(state_->points).rowwise().sum();
  return {sums.begin(), sums.end()};
}

std::vector<float> gaussian_process::predict_mean(std::span<const float> rows) const {
  return state_->predict(rows, false).mean;
}

}  // namespace gpusweep::search
