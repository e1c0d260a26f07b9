#!/bin/sh
# Starts or stops a Spark Connect server on this machine, for trying --remote and for the tests.
#
#   spark/server.sh start    prints the server's URL once it answers
#   spark/server.sh stop
#
# It needs Java 17 and Spark 4.1: SPARK_HOME, or the pyspark package of the python3 on the PATH.
# SPARK_PORT chooses the port. The server's tables last until it stops. It is tuned for many small
# queries, on which compiling takes longer than running.
set -eu

port=${SPARK_PORT:-15002}
state=${XDG_CACHE_HOME:-$HOME/.cache}/winsql/spark-$port

running() {
	[ -f "$state/pid" ] && ps -o args= -ww -p "$(cat "$state/pid")" | grep -q SparkConnectServer
}

start() {
	if running; then
		echo "sc://127.0.0.1:$port"
		return
	fi
	SPARK_HOME=${SPARK_HOME:-$(python3 -c 'import pyspark; print(pyspark.__path__[0])')}
	export SPARK_HOME SPARK_LOCAL_IP=127.0.0.1
	rm -rf "$state"
	mkdir -p "$state"
	cd "$state"
	: >log
	nohup "$SPARK_HOME/bin/spark-submit" \
		--class org.apache.spark.sql.connect.service.SparkConnectServer \
		--master 'local[1]' --driver-memory 3g \
		--conf spark.connect.grpc.binding.address=127.0.0.1 \
		--conf spark.connect.grpc.binding.port="$port" \
		--conf spark.driver.bindAddress=127.0.0.1 \
		--conf spark.ui.enabled=false \
		--conf spark.sql.shuffle.partitions=1 \
		--conf spark.sql.adaptive.enabled=false \
		--conf spark.sql.codegen.wholeStage=false \
		--driver-java-options '-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m' \
		spark-internal >log 2>&1 </dev/null &
	echo $! >pid
	for _ in $(seq 180); do
		sleep 1
		if grep -q 'Spark Connect server started' log; then
			echo "sc://127.0.0.1:$port"
			return
		fi
		running || break
	done
	echo "Spark did not start:" >&2
	tail -n 20 log >&2
	stop
	exit 1
}

stop() {
	if running; then
		kill "$(cat "$state/pid")"
	fi
	while running; do
		sleep 1
	done
	rm -rf "$state"
}

case ${1:-} in
start | stop) "$1" ;;
*)
	echo "usage: $0 start|stop" >&2
	exit 2
	;;
esac
