-- Partitioned LAG over a file that is larger than the memory limit. Its form is that of reference.sql.

-- data: ticks
SELECT 'S' || (1000 + hash(i, 1) % 1000) AS symbol,
  TIMESTAMP '2024-01-01' + to_microseconds((i * 1583458089 % 2147483647) * 1583458089 % 2147483647 * 4657) AS ts,
  CAST(hash(hash(i) // 13) % 100000 AS DOUBLE) / 100 AS price
FROM range({rows}) r(i);

-- query: spill_lag
SELECT abs(price - lag(price) OVER (PARTITION BY symbol ORDER BY ts)) AS v FROM '{file}.parquet';
