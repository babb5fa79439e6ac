-- In the companion: the seconds until the next run, and its time. Runs are :every apart, counted from :at on a Monday.
SELECT ceil(extract(epoch FROM next_run - now())), next_run
FROM (SELECT date_bin(:'every', now(), date '2001-01-01' + :'at'::timetz) + :'every'::interval) planned (next_run);
