// Prices a million European options by the Black-Scholes formula.
//
// The formula is written as it would be for one option. Each operator returns an array, but only the two results are
// kept, so the operators fuse and the values between them take no memory.

#include <cmath>
#include <cstdio>
#include <numbers>
#include <rill/rill.hpp>

namespace {

using Floats = rill::Array<float>;

constexpr double rate = 0.05;
constexpr double volatility = 0.2;

struct Prices {
  Floats call;
  Floats put;
};

Floats normal_distribution(const Floats& x) { return 0.5 * rill::erfc(x / -std::numbers::sqrt2); }

Prices price(const Floats& spot, const Floats& strike, const Floats& years) {
  const auto spread = volatility * rill::sqrt(years);
  const auto d1 = (rill::log(spot / strike) + (rate + 0.5 * volatility * volatility) * years) / spread;
  const auto d2 = d1 - spread;
  const auto discounted = strike * rill::exp(-rate * years);
  return {.call = spot * normal_distribution(d1) - discounted * normal_distribution(d2),
          .put = discounted * normal_distribution(-d2) - spot * normal_distribution(-d1)};
}

}  // namespace

int main() try {
  constexpr int count = 1'000'000;
  auto spot = 50 + 100 * rill::random<float>({count}, 1);
  auto strike = 50 + 100 * rill::random<float>({count}, 2);
  auto years = 0.1 + 5 * rill::random<float>({count}, 3);
  spot.slice(0, 1) = 100;
  strike.slice(0, 1) = 100;
  years.slice(0, 1) = 1;

  const auto [call, put] = price(spot, strike, years);

  const float first = call.slice(0, 1).item();
  std::printf("a call at the money, for one year, costs %.4f\n", first);
  const float gap = rill::max(rill::abs(call - put - spot + strike * rill::exp(-rate * years))).item();
  std::printf("put-call parity holds to %.1e\n", gap);
  return std::abs(first - 10.4506) < 1e-3 && gap < 1e-3 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "black_scholes: %s\n", error.what());
  return 1;
}
