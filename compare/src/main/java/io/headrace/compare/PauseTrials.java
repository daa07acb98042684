package io.headrace.compare;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.headrace.bench.ChildServer;
import io.headrace.bench.HeadraceSubject;
import io.headrace.bench.LineInput;
import io.headrace.bench.Run;
import io.headrace.bench.WireProtocol;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;

/** Measures the two times at which a server is slower than usual: just after its start, and at the start of a segment. */
record PauseTrials(Path folder, EventLoop loop, Rounds rounds, ComparisonPlan plan, Results results) {
    static final String WITHOUT_KEYS = "Headrace, no keys";

    private static final String HEAP = "128m";

    /** With rounds of two seconds, a new server is loaded for 20 seconds, in windows of one. */
    private static final int WINDOWS = 20;

    /** Full speed is the median of this many windows at the end. */
    private static final int LAST_WINDOWS = 7;

    /** Every round of the usual size then starts two or three segments. */
    private static final String SMALL_SEGMENTS = "journal: {segmentBytes: 64MiB}";

    private static final int PIPELINED_REQUESTS = 500;

    /** The time under load before the first window that reaches nine tenths of full speed. */
    void warmUp() throws IOException, InterruptedException {
        Duration window = plan.duration().dividedBy(2);
        // A first server is not counted, because the generator has to warm up too.
        for (int round = 1 - Math.min(1, plan.warmUps()); round <= plan.rounds(); round++) {
            List<Double> rates = new ArrayList<>();
            try (HeadraceSubject server = start(Contenders.HEADRACE, "")) {
                while (rates.size() < WINDOWS) {
                    rates.add(new Run(loop, Trials.SINGLES, Run.AT_PEAK, window, plan.maxBytes())
                            .against(server, "bench")
                            .recordsPerSecond());
                }
            }
            double full = new Results.Sample(rates.subList(WINDOWS - LAST_WINDOWS, WINDOWS)).median();
            long slow = rates.stream().takeWhile(rate -> rate < 0.9 * full).count();
            if (round > 0) {
                results.add(Measure.WARM_UP, Contenders.HEADRACE, slow * window.toNanos() / 1e9);
            }
        }
    }

    /** A server without keys shows how much of the worst latency has other causes. */
    void roll(int keys) throws IOException, InterruptedException {
        try (HeadraceSubject with = start(Contenders.HEADRACE, SMALL_SEGMENTS);
                HeadraceSubject without = start(WITHOUT_KEYS, SMALL_SEGMENTS)) {
            storeKeys(with, keys);
            Map<String, HeadraceSubject> servers = Map.of(with.name, with, without.name, without);
            rounds.byTurns(
                            Measure.ROLL.title,
                            List.of(with.name, without.name),
                            plan.warmUps(),
                            plan.rounds(),
                            name -> rounds.load(
                                    requireNonNull(servers.get(name)), Trials.BATCHES, Run.AT_PEAK, plan.maxBytes()))
                    .forEach((name, all) -> all.forEach(round -> {
                        Histogram micros = round.run().latencyMicros();
                        results.add(
                                Measure.ROLL, name, (double) micros.getMaxValue() / micros.getValueAtPercentile(50));
                    }));
        }
    }

    private HeadraceSubject start(String name, String config) throws IOException {
        return new HeadraceSubject(name, WireProtocol.HTTP, new ChildServer(folder, HEAP, config));
    }

    private static void storeKeys(HeadraceSubject server, int keys) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.address.port())) {
            LineInput answers = new LineInput(socket.getInputStream());
            for (int sent = 0, stored = 0; stored < keys; ) {
                StringBuilder requests = new StringBuilder();
                for (int end = Math.min(keys, sent + PIPELINED_REQUESTS); sent < end; sent++) {
                    requests.append(
                                    "POST /v1/records/keys HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1\r\nIdempotency-Key: ")
                            .append(sent)
                            .append("\r\n\r\n1");
                }
                socket.getOutputStream().write(requests.toString().getBytes(US_ASCII));
                while (stored < sent) {
                    if (!answers.next() || answers.text().startsWith("{\"type\"")) {
                        throw new IOException("The server did not store a request with an idempotency key.");
                    }
                    stored += answers.text().startsWith("{\"count\"") ? 1 : 0;
                }
            }
        }
    }
}
