-- Everyday queries of many kinds, with and without windows, beside DuckDB alone.

-- data of: second

-- query: window_ntile
SELECT ntile(10) OVER (PARTITION BY store ORDER BY score) AS v FROM orders;

-- query: window_percent
SELECT percent_rank() OVER (ORDER BY weight) AS v FROM orders;

-- query: window_rownum
SELECT row_number() OVER (ORDER BY seq) AS v FROM orders;

-- query: window_rownum_plain
SELECT row_number() OVER () AS v FROM orders;

-- query: window_global_running
SELECT sum(stars) OVER (ORDER BY seq) AS v FROM orders;

-- query: window_inorder_running
SELECT sum(weight) OVER (ORDER BY id) AS v FROM orders;

-- query: window_inorder_avg
SELECT avg(weight) OVER (ORDER BY id ROWS BETWEEN 5 PRECEDING AND 5 FOLLOWING) AS v FROM orders;

-- query: window_inorder_lag
SELECT lag(weight) OVER (ORDER BY id) AS v FROM orders;

-- query: window_first
SELECT first_value(weight) OVER (PARTITION BY customer ORDER BY seq) AS v FROM orders;

-- query: window_last_nulls
SELECT last_value(coupon IGNORE NULLS) OVER (PARTITION BY customer ORDER BY seq) AS v FROM orders;

-- query: window_stddev
SELECT stddev_samp(weight) OVER (PARTITION BY store ORDER BY seq ROWS 19 PRECEDING) AS v FROM orders;

-- query: window_corr
SELECT abs(covar_pop(weight, stars) OVER (PARTITION BY store ORDER BY seq ROWS 49 PRECEDING)) AS v FROM orders;

-- query: window_groups
SELECT sum(stars) OVER (PARTITION BY store ORDER BY day GROUPS BETWEEN 2 PRECEDING AND 1 FOLLOWING EXCLUDE TIES) AS v FROM orders;

-- query: window_exclude
SELECT max(weight) OVER (PARTITION BY store ORDER BY seq ROWS BETWEEN 10 PRECEDING AND 10 FOLLOWING EXCLUDE CURRENT ROW) AS v FROM orders;

-- query: window_filter
SELECT sum(weight) FILTER (WHERE stars > 3) OVER (PARTITION BY store ORDER BY seq ROWS 50 PRECEDING) AS v FROM orders;

-- query: window_count_part
SELECT count(*) OVER (PARTITION BY product) AS v FROM orders;

-- query: window_count_unique
SELECT count(*) OVER (PARTITION BY receipt) AS v FROM orders;

-- query: window_share
SELECT weight / sum(weight) OVER (PARTITION BY region, day) AS v FROM orders;

-- query: window_median_part
SELECT median(weight) OVER (PARTITION BY store) AS v FROM orders;

-- query: window_distinct_part
SELECT count(DISTINCT product) OVER (PARTITION BY store) AS v FROM orders;

-- query: window_dedupe
SELECT weight AS v FROM orders QUALIFY row_number() OVER (PARTITION BY customer ORDER BY placed DESC) = 1;

-- query: window_dedupe_many
SELECT weight AS v FROM orders QUALIFY row_number() OVER (PARTITION BY customer, stars ORDER BY placed DESC) = 1;

-- query: window_dedupe_most
SELECT weight AS v FROM orders QUALIFY row_number() OVER (PARTITION BY customer, day ORDER BY placed DESC) = 1;

-- query: window_islands
SELECT count(*) AS v FROM (SELECT store, stars, row_number() OVER (PARTITION BY store ORDER BY seq) - row_number() OVER (PARTITION BY store, stars ORDER BY seq) AS g FROM orders) q GROUP BY store, stars, g;

-- query: window_over_group
SELECT sum(sum(weight)) OVER (PARTITION BY store ORDER BY day) AS v FROM orders GROUP BY store, day;

-- query: window_expr_keys
SELECT lag(weight) OVER (PARTITION BY store % 7, month(day) ORDER BY -seq) AS v FROM orders;

-- query: window_min_text
SELECT length(min(receipt) OVER (PARTITION BY store ORDER BY seq ROWS 9 PRECEDING)) AS v FROM orders;

-- query: window_dec_avg
SELECT round(sum(amount * stars) OVER (PARTITION BY store ORDER BY seq ROWS 6 PRECEDING), 1) AS v FROM orders;

-- query: window_string_agg
SELECT length(string_agg(region, ',') OVER (PARTITION BY customer ORDER BY seq ROWS 2 PRECEDING)) AS v FROM orders;

-- query: window_filtered
SELECT lag(weight) OVER (PARTITION BY customer ORDER BY placed) AS v FROM orders WHERE stars = 5 AND day >= DATE '2024-01-01';

-- query: window_gap
SELECT CASE WHEN placed - lag(placed) OVER (PARTITION BY customer ORDER BY placed) > INTERVAL 30 MINUTE THEN 1 ELSE 0 END AS v FROM orders;

-- query: window_max_by
SELECT max_by(weight, score) OVER (PARTITION BY store ORDER BY seq ROWS 99 PRECEDING) AS v FROM orders;

-- query: other_filter
SELECT weight AS v FROM orders WHERE stars >= 4 AND coupon IS NULL AND day BETWEEN DATE '2022-01-01' AND DATE '2023-06-30';

-- query: other_like
SELECT weight AS v FROM orders WHERE receipt LIKE '%abc%';

-- query: other_in
SELECT weight AS v FROM orders WHERE region IN ('region-1', 'region-7') AND store IN (1, 5, 9, 100, 150);

-- query: other_small_group
SELECT avg(weight) + sum(amount) + count(*) AS v FROM orders GROUP BY region, stars;

-- query: other_month
SELECT sum(amount) AS v FROM orders GROUP BY date_trunc('month', day), store;

-- query: other_group_text
SELECT max(weight) AS v FROM orders GROUP BY page;

-- query: other_group_unique
SELECT count(*) AS v FROM orders GROUP BY receipt;

-- query: other_distinct
SELECT count(DISTINCT customer) AS v FROM orders;

-- query: other_distinct2
SELECT count(DISTINCT customer) + count(DISTINCT product) + sum(weight) AS v FROM orders GROUP BY region;

-- query: other_topn
SELECT weight AS v FROM (SELECT * FROM orders ORDER BY score DESC LIMIT 100) q;

-- query: other_self_join
SELECT a.weight - b.stars AS v FROM orders a JOIN orders b ON a.id = b.id + 1;

-- query: other_sparse_join
SELECT a.weight - b.stars AS v FROM orders a JOIN orders b ON a.seq = b.seq;

-- query: other_text_join
SELECT a.weight - b.stars AS v FROM orders a JOIN (SELECT * FROM orders WHERE stars = 1) b ON a.receipt = b.receipt;

-- query: other_semi
SELECT weight AS v FROM orders WHERE customer IN (SELECT customer FROM orders WHERE coupon = 7);

-- query: other_asof
SELECT a.weight + b.weight AS v FROM orders a ASOF JOIN (SELECT * FROM orders WHERE stars = 1) b ON a.store = b.store AND a.placed >= b.placed;

-- query: other_strings
SELECT length(upper(substr(receipt, 7, 8)) || region) AS v FROM orders;

-- query: other_math
SELECT sqrt(weight) * ln(stars + 1) + round(weight / 7, 2) AS v FROM orders;

-- query: other_dates
SELECT year(placed) + hour(placed) + dayofyear(day) AS v FROM orders;

-- query: other_decimal
SELECT amount * stars * 1.19 AS v FROM orders;

-- query: other_cast
SELECT length(CAST(seq AS STRING)) AS v FROM orders;

-- query: other_median
SELECT median(weight) AS v FROM orders GROUP BY store;

-- query: other_rollup
SELECT sum(weight) AS v FROM orders GROUP BY ROLLUP (region, store, stars);

-- query: other_union
SELECT product AS v FROM orders WHERE stars = 1 UNION SELECT coupon FROM orders;

-- query: other_regexp
SELECT weight AS v FROM orders WHERE regexp_extract(receipt, '-([0-9]+)', 1) <> '';
