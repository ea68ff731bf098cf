package testenv

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// A Broker is a real Kafka of one node, on loopback.
type Broker struct {
	Addr   string   // host and port
	Prefix []string // a command to run Java under, such as taskset

	dir, jars string
	cmd       *exec.Cmd
	log       Log
}

// Kafka returns a running broker, which is killed when the test ends.
func Kafka(tb testing.TB) *Broker {
	tb.Helper()
	needPart(tb, "kafka")
	b, err := NewBroker(tb.TempDir())
	if err == nil {
		tb.Cleanup(b.Kill)
		err = b.Start()
	}
	if err != nil {
		tb.Fatal(err)
	}
	return b
}

const brokerSettings = `
process.roles=broker,controller
node.id=1
listeners=PLAINTEXT://%[1]s,CONTROLLER://%[2]s
advertised.listeners=PLAINTEXT://%[1]s
controller.listener.names=CONTROLLER
controller.quorum.voters=1@%[2]s
log.dirs=%[3]s
offsets.topic.replication.factor=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
broker.heartbeat.interval.ms=500
broker.session.timeout.ms=3000
`

// NewBroker formats a broker's folder, and does not start it.
func NewBroker(dir string) (*Broker, error) {
	part, err := findPart("kafka")
	if err != nil {
		return nil, err
	}
	clients, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer clients.Close()
	controller, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer controller.Close()

	b := &Broker{Addr: clients.Addr().String(), dir: dir, jars: filepath.Join(part, "jars", "*")}
	settings := fmt.Sprintf(brokerSettings, b.Addr, controller.Addr(), filepath.ToSlash(filepath.Join(dir, "logs")))
	if err := os.WriteFile(filepath.Join(dir, "broker.properties"), []byte(settings), 0o600); err != nil {
		return nil, err
	}
	if err := b.java("kafka.tools.StorageTool", "format", "-t", "ZXZlbmtlZWwtdGVzdGluZw", "-c", "broker.properties").Run(); err != nil {
		return nil, fmt.Errorf("format Kafka's folder: %w\n%s", err, &b.log)
	}
	return b, nil
}

func (b *Broker) java(args ...string) *exec.Cmd {
	java := []string{"java", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", b.jars}
	args = slices.Concat(b.Prefix, java, args)
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = b.dir, &b.log, &b.log
	return cmd
}

// Start runs the broker, for the first time or again, and waits until it answers.
func (b *Broker) Start() error {
	cmd := b.java("kafka.Kafka", "broker.properties")
	if err := cmd.Start(); err != nil {
		return err
	}
	b.cmd = cmd
	return b.administer(func(ctx context.Context, admin *kadm.Client) error {
		for {
			found, err := admin.BrokerMetadata(ctx)
			if err == nil && len(found.Brokers) > 0 {
				return nil
			} else if ctx.Err() != nil {
				return fmt.Errorf("the broker did not start: %w\n%s", errors.Join(err, ctx.Err()), &b.log)
			}
			time.Sleep(100 * time.Millisecond)
		}
	})
}

// Kill stops the broker with no warning.
func (b *Broker) Kill() {
	if b.cmd != nil {
		_ = b.cmd.Process.Kill() // it may have ended already
		_ = b.cmd.Wait()
		b.cmd = nil
	}
}

// Freeze stops the broker where it is. Connections stay open, and get no answer.
func (b *Broker) Freeze() error { return signalAll("-STOP", []string{fmt.Sprint(b.cmd.Process.Pid)}) }

// Thaw ends a freeze.
func (b *Broker) Thaw() error { return signalAll("-CONT", []string{fmt.Sprint(b.cmd.Process.Pid)}) }

// CreateTopic makes a topic, with settings such as max.message.bytes.
func (b *Broker) CreateTopic(name string, partitions int32, settings map[string]*string) error {
	return b.administer(func(ctx context.Context, admin *kadm.Client) error {
		_, err := admin.CreateTopic(ctx, partitions, 1, settings, name)
		return err
	})
}

// Messages returns how many a topic has been sent.
func (b *Broker) Messages(topic string) (total int64, _ error) {
	err := b.administer(func(ctx context.Context, admin *kadm.Client) error {
		ends, err := admin.ListEndOffsets(ctx, topic)
		ends.Each(func(end kadm.ListedOffset) { total += end.Offset })
		return errors.Join(err, ends.Error())
	})
	return total, err
}

func (b *Broker) administer(do func(context.Context, *kadm.Client) error) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(b.Addr))
	if err != nil {
		return err
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 3*patience)
	defer cancel()
	return do(ctx, kadm.NewClient(client))
}
