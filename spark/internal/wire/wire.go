// Package wire holds the messages of Spark Connect.
package wire

//go:generate protoc --go_out=. --go_opt=module=github.com/winsql/winsql/spark/internal/wire --proto_path=../../.. spark/internal/wire/wire.proto

// Service is the gRPC service whose methods take these messages.
const Service = "spark.connect.SparkConnectService"
