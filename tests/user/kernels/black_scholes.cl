// The price of a call option whose strike is 1.
inline float normal_share(float x) { return 0.5f * erfc(-x * M_SQRT1_2_F); }

kernel void black_scholes(global const float* spots, global const float* years,
                          global float* prices, float rate, float volatility) {
  const size_t i = get_global_id(0);
  const float spread = volatility * sqrt(years[i]);
  const float d = (log(spots[i]) + rate * years[i]) / spread + 0.5f * spread;
  prices[i] = spots[i] * normal_share(d) - exp(-rate * years[i]) * normal_share(d - spread);
}
