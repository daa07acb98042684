package io.headrace.bench;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.engine.config.ByteSize;
import io.headrace.ingest.Transport;
import io.headrace.kit.config.Address;
import io.netty.channel.EventLoopGroup;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code headrace bench}. */
@Command(
        name = "bench",
        description = "Measures throughput and latency, then proves by replay that nothing was lost.",
        showDefaultValues = true,
        sortOptions = false)
public final class BenchCommand implements Callable<Integer> {
    private enum BenchProtocol {
        HTTP,
        TCP,
        BULK
    }

    @Spec
    private CommandSpec spec;

    @Option(
            names = "--protocol",
            paramLabel = "P",
            description = "http, tcp with acknowledgements, or Elasticsearch's bulk.")
    private BenchProtocol protocol = BenchProtocol.HTTP;

    @Option(names = "--connections", paramLabel = "N", description = "Connections.")
    private int connections = 8;

    @Option(names = "--batch", paramLabel = "N", description = "Records per request.")
    private int batch = 500;

    @Option(names = "--size", paramLabel = "BYTES", description = "Bytes per record.")
    private int recordBytes = 250;

    @Option(
            names = "--rate",
            paramLabel = "N",
            description = "Records a second to offer. 0 finds the peak, then offers half of it.")
    private long rate;

    @Option(names = "--duration", paramLabel = "TIME", defaultValue = "3s", description = "Longest that a round lasts.")
    private Duration duration = Duration.ZERO;

    @Option(names = "--max-bytes", paramLabel = "SIZE", description = "Most record bytes that a round sends.")
    private ByteSize maxBytes = ByteSize.parse("256MiB");

    @Option(names = "--warm-ups", paramLabel = "N", description = "Rounds that are not counted.")
    private int warmUps = 3;

    @Option(names = "--rounds", paramLabel = "N", description = "Rounds that are counted.")
    private int rounds = 5;

    @Option(
            names = "--dir",
            paramLabel = "DIR",
            description = "Where the benchmark's own server keeps its data meanwhile.")
    private Path folder = Path.of(".");

    @Option(names = "--heap", paramLabel = "SIZE", description = "That server's heap.")
    private ByteSize heap = ByteSize.parse("128MiB");

    @Option(
            names = {"--target", "--url"},
            paramLabel = "ADDR",
            description = "Load this running listener instead. The records stay in its journal.")
    private @Nullable String target;

    @Option(names = "--admin", paramLabel = "ADDR", description = "The admin listener that goes with --target.")
    private String admin = "127.0.0.1:8421";

    @Option(
            names = "--redis",
            paramLabel = "ADDR",
            description = "Give a scratch Redis server the same work, by turns.")
    private @Nullable Address redis;

    @Option(
            names = "--flow",
            description = "Also time a flow that transforms each round's records and writes them to 16 directories.")
    private boolean flow;

    @Option(names = "--json", description = "Print the results as JSON.")
    private boolean json;

    @Override
    public Integer call() throws IOException, InterruptedException {
        require("--connections", connections, 1, 10_000);
        require("--size", recordBytes, Workload.MIN_RECORD_BYTES, 16 << 20);
        require("--batch", batch, 1, (30 << 20) / recordBytes);
        require("--rate", rate, 0, 1_000_000_000);
        require("--warm-ups", warmUps, 0, 1000);
        require("--rounds", rounds, 1, 1000);
        if (flow && target != null) {
            throw new ParameterException(
                    spec.commandLine(), "--flow needs the benchmark's own server. Leave out --target.");
        }
        Benchmark.LoadPlan plan = new Benchmark.LoadPlan(
                new Workload(connections, batch, recordBytes),
                (double) rate,
                duration,
                maxBytes.bytes(),
                warmUps,
                rounds);
        EventLoopGroup loop = Transport.newLoops("bench", 1);
        try (Subject peer = redis == null ? null : new RedisSubject("redis", redis).requireSync();
                HeadraceSubject headrace = headrace()) {
            BenchReport report = new Benchmark(loop.next(), plan, headrace, peer, flow ? headrace.flow() : null).run();
            System.out.print(json ? report.json() : report.table());
            if (!report.isSound()) {
                throw new IOException("What was read back is not what was acknowledged.");
            }
            return 0;
        } finally {
            loop.shutdownGracefully(0, 1, SECONDS).awaitUninterruptibly();
        }
    }

    private HeadraceSubject headrace() throws IOException {
        WireProtocol wire = WireProtocol.valueOf(protocol.name());
        if (target != null) {
            return new HeadraceSubject("headrace", wire, address(target), address(admin), null);
        }
        ChildServer child = new ChildServer(folder, Long.toString(heap.bytes()), flow ? FlowTrial.CONFIG : "");
        return new HeadraceSubject("headrace", wire, child);
    }

    private Address address(String text) {
        try {
            return Address.parse(text.replaceAll("^http://|/$", ""));
        } catch (IllegalArgumentException e) {
            throw new ParameterException(spec.commandLine(), e.getMessage());
        }
    }

    private void require(String option, long value, long least, long most) {
        if (value < least || value > most) {
            throw new ParameterException(
                    spec.commandLine(), "%s is %d. Use %d to %d.".formatted(option, value, least, most));
        }
    }
}
