-- The second workload: other types, keys, orders and distributions than the reference workload has.
-- Its form is that of reference.sql. Most queries give a distance from the neighbouring row, so that
-- the sum of v is wrong if the order is. A query with an output line is timed writing all its columns
-- to a file of that format, and the file is checked afterwards.

-- data: orders
SELECT i AS id,
  CAST(hash(i, 1) % 200 AS INT) AS store,
  'region-' || hash(hash(i) // 3) % 12 AS region,
  CAST(hash(hash(hash(i) // 5) % ({rows} // 50)) >> 1 AS BIGINT) AS customer, -- sparse 64-bit ids
  CAST(floor(pow({rows} // 10, hash(hash(i) // 7) % 1000000 / 1e6)) AS INT) AS product, -- Zipf
  CASE WHEN hash(hash(i) // 11) % 10 >= 3 THEN CAST(hash(hash(i) // 13) % 2000 AS INT) END AS coupon,
  'https://shop.example.com/catalog/items/' || md5(CAST(hash(hash(i) // 17) % ({rows} // 100) AS VARCHAR)) AS page,
  'order-' || md5(CAST(i AS VARCHAR)) AS receipt, -- unique
  DATE '2021-01-01' + CAST(hash(hash(i) // 19) % 1500 AS INT) AS day,
  CAST(i * 1103515245 % 2147483647 * 950706376 % 2147483647 AS INT) AS seq, -- unique, shuffled
  sinh((i * 742938285 % 2147483647 * 1226874159 % 2147483647 - 1073741823) / 1e8) AS score, -- unique, of both signs
  TIMESTAMP '2024-01-01' + to_microseconds((i + CASE WHEN hash(hash(i) // 23) % 50 = 0 THEN CAST(hash(hash(i) // 29) % 5000 AS BIGINT) ELSE 0 END) * 10000 + i % 10000) AS placed, -- unique, nearly in order
  CAST(CAST(hash(hash(i) // 31) % 50000 AS DECIMAL(12, 0)) * 0.01 AS DECIMAL(12, 2)) AS amount,
  CAST(1 + hash(hash(i) // 37) % 5 AS INT) AS stars,
  CAST(hash(hash(i) // 41) % 100000 AS DOUBLE) / 64 AS weight
FROM range({rows}) r(i);

-- query: type_int_keys
-- polars: t.select(v=c('stars').diff().abs().over('store', order_by='seq'))
SELECT abs(stars - lag(stars) OVER (PARTITION BY store ORDER BY seq)) AS v FROM orders;

-- query: type_date_partition
-- polars: t.select(v=c('weight').diff().abs().over('day', order_by='seq'))
SELECT abs(weight - lag(weight) OVER (PARTITION BY day ORDER BY seq)) AS v FROM orders;

-- query: type_date_value
-- polars: t.select(v=(c('day') > c('day').shift()).cast(pl.Int32).fill_null(0).over('store', order_by='seq'))
SELECT CASE WHEN day > lag(day) OVER (PARTITION BY store ORDER BY seq) THEN 1 ELSE 0 END AS v FROM orders;

-- query: type_decimal_order
-- polars: t.select(v=c('amount').rank('dense').over('store'))
SELECT dense_rank() OVER (PARTITION BY store ORDER BY amount) AS v FROM orders;

-- query: type_decimal_value
-- polars: t.select(v=c('amount').cum_sum().over('customer', order_by='seq'))
SELECT sum(amount) OVER (PARTITION BY customer ORDER BY seq) AS v FROM orders;

-- query: type_double_order
-- polars: t.select(v=c('weight').diff().abs().over('store', order_by='score'))
SELECT abs(weight - lag(weight) OVER (PARTITION BY store ORDER BY score)) AS v FROM orders;

-- query: type_double_partition
-- polars: t.select(v=c('stars').diff().abs().over('weight', order_by='seq'))
SELECT abs(stars - lag(stars) OVER (PARTITION BY weight ORDER BY seq)) AS v FROM orders;

-- query: type_text_partition
-- polars: t.select(v=c('weight').diff().abs().over('page', order_by='seq'))
SELECT abs(weight - lag(weight) OVER (PARTITION BY page ORDER BY seq)) AS v FROM orders;

-- query: type_text_order
-- polars: t.select(v=c('weight').diff().abs().over('store', order_by='receipt'))
SELECT abs(weight - lag(weight) OVER (PARTITION BY store ORDER BY receipt)) AS v FROM orders;

-- query: type_text_value
-- polars: t.select(v=(c('receipt') > c('receipt').shift().over('store', order_by='seq')).cast(pl.Int32).fill_null(0))
SELECT CASE WHEN receipt > lag(receipt) OVER (PARTITION BY store ORDER BY seq) THEN 1 ELSE 0 END AS v FROM orders;

-- query: keys_two_partition
-- polars: t.select(v=c('weight').diff().abs().over('region', 'store', order_by='seq'))
SELECT abs(weight - lag(weight) OVER (PARTITION BY region, store ORDER BY seq)) AS v FROM orders;

-- query: keys_three_partition
-- polars: t.select(v=c('weight').diff().abs().over('region', 'stars', 'day', order_by='score'))
SELECT abs(weight - lag(weight) OVER (PARTITION BY region, stars, day ORDER BY score)) AS v FROM orders;

-- query: keys_three_order
-- polars: t.select(v=c('weight').diff().abs().over('region', order_by=['day', -c('stars'), 'score']))
SELECT abs(weight - lag(weight) OVER (PARTITION BY region ORDER BY day, stars DESC, score)) AS v FROM orders;

-- query: keys_descending
-- polars: t.select(v=c('weight').cum_max().over('customer', order_by='score', descending=True))
SELECT max(weight) OVER (PARTITION BY customer ORDER BY score DESC) AS v FROM orders;

-- query: keys_null_partition
-- polars: t.select(v=c('weight').diff().abs().over('coupon', order_by='seq'))
SELECT abs(weight - lag(weight) OVER (PARTITION BY coupon ORDER BY seq)) AS v FROM orders;

-- query: keys_null_order
-- polars: t.select(v=c('weight').diff().abs().over('store', order_by=[c('coupon').fill_null(2000), 'seq']))
SELECT abs(weight - lag(weight) OVER (PARTITION BY store ORDER BY coupon NULLS LAST, seq)) AS v FROM orders;

-- query: shape_zipf
-- polars: t.select(v=c('weight').diff().abs().over('product', order_by='seq'))
SELECT abs(weight - lag(weight) OVER (PARTITION BY product ORDER BY seq)) AS v FROM orders;

-- query: shape_zipf_moving
-- polars: t.select(v=c('weight').rolling_min(30, min_samples=1).over('product', order_by='score'))
SELECT min(weight) OVER (PARTITION BY product ORDER BY score ROWS 29 PRECEDING) AS v FROM orders;

-- query: shape_sparse_ids
-- polars: t.select(v=(c('weight').shift(-1) - c('weight')).abs().over('customer', order_by='seq'))
SELECT abs(lead(weight) OVER (PARTITION BY customer ORDER BY seq) - weight) AS v FROM orders;

-- query: shape_ties_rank
-- polars: t.select(v=c('stars').rank('min').over('region'))
SELECT rank() OVER (PARTITION BY region ORDER BY stars) AS v FROM orders;

-- query: shape_ties_range
-- polars: t.select(v=c('weight').rolling_sum_by('day', '7d').over('store'))
SELECT sum(weight) OVER (PARTITION BY store ORDER BY day RANGE INTERVAL 6 DAY PRECEDING) AS v FROM orders;

-- query: shape_nearly_in_order
-- polars: t.select(v=c('weight').diff().abs().over('store', order_by='placed'))
SELECT abs(weight - lag(weight) OVER (PARTITION BY store ORDER BY placed)) AS v FROM orders;

-- query: shape_reversed
-- polars: t.select(v=c('weight').diff().abs().over('store', order_by='id', descending=True))
SELECT abs(weight - lag(weight) OVER (PARTITION BY store ORDER BY id DESC)) AS v FROM orders;

-- query: shape_whole_partition
-- polars: t.select(v=(c('weight') - c('weight').mean().over('customer')).abs())
SELECT abs(weight - avg(weight) OVER (PARTITION BY customer)) AS v FROM orders;

-- query: shape_three_windows
-- polars: t.select(v=c('weight').diff().abs().over('store', order_by='seq') + c('amount').rank('min').over('customer') + c('stars').cum_sum().over('product', order_by='score'))
SELECT abs(weight - lag(weight) OVER (PARTITION BY store ORDER BY seq))
  + rank() OVER (PARTITION BY customer ORDER BY amount)
  + sum(stars) OVER (PARTITION BY product ORDER BY score) AS v FROM orders;

-- query: write_parquet
-- output: parquet
-- polars: t.with_columns(v=c('weight').diff().abs().over('store', order_by='seq'))
SELECT *, abs(weight - lag(weight) OVER (PARTITION BY store ORDER BY seq)) AS v FROM orders;

-- query: write_csv
-- output: csv
-- polars: t.with_columns(v=c('weight').diff().abs().over('store', order_by='seq'))
SELECT *, abs(weight - lag(weight) OVER (PARTITION BY store ORDER BY seq)) AS v FROM orders;
