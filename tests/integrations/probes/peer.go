// Go's crypto/tls as a peer, with the commands and the output of integrations/rustls/peer.
//
//	peer server FOLDER GROUP,...
//	peer client FOLDER GROUP,... PORT
package main

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"strings"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func configure(folder, groups string) *tls.Config {
	own := must(tls.LoadX509KeyPair(folder+"/cert.pem", folder+"/key.pem"))
	config := &tls.Config{
		Certificates:       []tls.Certificate{own},
		RootCAs:            x509.NewCertPool(),
		ServerName:         "localhost",
		ClientSessionCache: tls.NewLRUClientSessionCache(1),
	}
	config.RootCAs.AddCert(own.Leaf)
	for group := range strings.SplitSeq(groups, ",") {
		number := tls.CurveID(must(strconv.Atoi(group)))
		config.CurvePreferences = append(config.CurvePreferences, number)
	}
	return config
}

func describe(connection *tls.Conn) {
	check(connection.Handshake())
	state := connection.ConnectionState()
	fmt.Printf("Keying material: %X\n", must(state.ExportKeyingMaterial("EXPORTER-tacit", nil, 32)))
}

func serve(config *tls.Config) {
	listener := must(tls.Listen("tcp", "127.0.0.1:0", config))
	fmt.Println("ACCEPT", listener.Addr())
	for {
		connection := must(listener.Accept()).(*tls.Conn)
		describe(connection)
		must(io.WriteString(connection, "hello\n"))
		must(io.ReadAll(connection))
		connection.Close()
	}
}

// The second connection resumes the first.
func connectTwice(config *tls.Config, port string) {
	for range 2 {
		connection := must(tls.Dial("tcp", "127.0.0.1:"+port, config))
		describe(connection)
		fmt.Print(must(bufio.NewReader(connection).ReadString('\n')))
		check(connection.Close())
	}
}

func main() {
	config := configure(os.Args[2], os.Args[3])
	if os.Args[1] == "server" {
		serve(config)
	} else {
		connectTwice(config, os.Args[4])
	}
}
