package io.headrace.conformance.rates;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.Client;
import io.headrace.testkit.LocalServer;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;

/** A source and a bare loop each read a backlog. Both are timed until the last record is synced to the local disk. */
abstract class SourceTrial extends Trial {
    static final String STORED = "headrace_source_records_total{source=\"s\"}";

    SourceTrial(int count) {
        super(count);
    }

    /** Puts a backlog into the system before each turn. A system that can be read again is filled once, by the constructor. */
    void fill() throws Exception {}

    /** The source's config, with the server's own address. */
    abstract String keys() throws Exception;

    /** Reads the backlog into the log, and confirms nothing to the server before it is synced. */
    abstract void read(SyncedLog log) throws Exception;

    /** A reload adds the source, so that the server's start is not timed but the source's is. */
    @Override
    double headraceSeconds(LocalServer server) throws Exception {
        fill();
        server.start("");
        Files.writeString(server.config(), "\nsources: {s: {" + keys() + "}}", StandardOpenOption.APPEND);
        double seconds = seconds(() -> {
            Client.Reply reply = server.call("admin", "POST", "/v1/reload", new byte[0]);
            assertThat(reply.status()).as(reply.body()).isEqualTo(200);
            awaitCount(server, STORED);
        });
        Orders.check(server.values("s").stream(), count);
        return seconds;
    }

    @Override
    final double bareSeconds(SyncedLog log) throws Exception {
        fill();
        double seconds = seconds(() -> {
            read(log);
            log.sync();
        });
        Orders.check(log.lines().stream(), count);
        return seconds;
    }

    /** Waits for a client's thread to hand over a message, and takes all that are there. */
    static <M> List<M> takeAll(BlockingQueue<M> inbox) throws InterruptedException {
        List<M> taken = new ArrayList<>();
        taken.add(requireNonNull(inbox.poll(60, SECONDS), "No message came for a minute."));
        inbox.drainTo(taken);
        return taken;
    }
}
