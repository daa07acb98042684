package io.headrace.app.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.headrace.app.rig.Child;
import io.headrace.app.rig.Shell;
import io.headrace.rig.Output;
import io.headrace.testkit.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A real file system of 48 MiB, which the test mounts. */
class SmallDiskIT {
    private static final String PADDING = "x".repeat(30_000);

    @RegisterExtension
    final Shell shell = new Shell();

    private final List<String> acknowledged = new CopyOnWriteArrayList<>();
    private final Map<Integer, LongAdder> statuses = new ConcurrentHashMap<>();
    private volatile Child server;
    private volatile boolean sending = true;
    private boolean mounted;

    @BeforeEach
    void mount() throws IOException {
        Needs.program("curl");
        Child mount = shell.sh("mkdir small; mount -t tmpfs -o size=48m headrace-test small");
        mounted = mount.status() == 0;
        assumeTrue(mounted, () -> "This user cannot mount a file system: " + mount.err());
    }

    @AfterEach
    void unmount() throws IOException {
        sending = false;
        if (mounted) {
            shell.sh("umount --lazy small").expect(0);
        }
    }

    @Test
    void fillingAndFreeingItUnderLoadLosesNothingAndNeverEndsTheServer() throws Exception {
        shell.write("config.yaml", """
                data: small/data
                journal: {retain: {bytes: 8MiB}}
                flows:
                  f:
                    from: s
                    stages: [{type: keep, fields: [/id]}]
                    targets: [{type: files, root: small/out, preconditions: "${record:value('/id') % 10 != 0}"}, {type: stream, stream: t}]
                """);
        server = shell.serve("config.yaml");
        List<FutureTask<Void>> senders =
                IntStream.range(1, 4).mapToObj(this::startSender).toList();

        for (int round = 0; round < 8; round++) {
            awaitMore(200);
            // By turns at once and by a writer that keeps taking whatever comes free.
            shell.sh(
                            round % 2 == 0
                                    ? "cat /dev/zero >small/fill || true"
                                    : "for i in $(seq 200); do cat /dev/zero >>small/fill || true; done")
                    .expect(0);
            if (round % 2 == 0) {
                shell.sh(
                                "until curl -s -d 1 $1/v1/records/probe | grep -q NO_SPACE; do cat /dev/zero >>small/fill || true; done",
                                server.url("http"))
                        .expect(0);
            }
            assertThat(server.isAlive()).as(server::err).isTrue();
            if (round == 0) {
                server.kill();
                server = shell.serve("config.yaml");
            }
            Files.delete(shell.path("small/fill"));
        }
        awaitMore(200);
        sending = false;
        for (FutureTask<Void> sender : senders) {
            sender.get();
        }

        server.settle("f");
        assertThat(statuses.keySet()).containsExactlyInAnyOrder(200, 507);
        assertThat(Output.lines(shell.path("small/out")).stream().sorted().toList())
                .isEqualTo(acknowledged.stream()
                        .filter(value -> !value.endsWith("0}"))
                        .sorted()
                        .toList());
        assertThat(server.get("/v1/status").json().at("/streams/errors.f").asLong())
                .isEqualTo(acknowledged.stream()
                        .filter(value -> value.endsWith("0}"))
                        .count());
        server.terminate().expect(0);
        shell.headrace("verify", "config.yaml").expect(0);
    }

    private void awaitMore(int status) {
        LongAdder count = statuses.computeIfAbsent(status, unused -> new LongAdder());
        long before = count.sum();
        await().atMost(Duration.ofMinutes(1)).until(() -> count.sum() > before + 100);
    }

    private FutureTask<Void> startSender(int number) {
        FutureTask<Void> sender = new FutureTask<>(() -> {
            for (int id = number * 1_000_000; sending; id++) {
                int next = id;
                await().dontCatchUncaughtExceptions()
                        .pollInSameThread()
                        .forever()
                        .pollDelay(Duration.ZERO)
                        .pollInterval(Duration.ofMillis(5))
                        .until(() -> post(next) == 200);
                acknowledged.add("{\"id\":" + id + "}");
            }
            return null;
        });
        Thread thread = new Thread(sender);
        thread.setDaemon(true);
        thread.start();
        return sender;
    }

    private int post(int id) throws IOException {
        try {
            int status = server.post("s", "{\"id\":" + id + ",\"pad\":\"" + PADDING + "\"}", "Idempotency-Key", "" + id)
                    .status();
            statuses.computeIfAbsent(status, unused -> new LongAdder()).increment();
            return status;
        } catch (IOException down) {
            if (!sending) {
                throw down;
            }
            return 0;
        }
    }
}
