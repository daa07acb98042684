package io.headrace.compare;

import io.headrace.bench.ChildServer;
import io.headrace.bench.FlowTrial;
import io.headrace.bench.HeadraceSubject;
import io.headrace.bench.RedisSubject;
import io.headrace.bench.Subject;
import io.headrace.bench.WireProtocol;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** Starts each server when it is first wanted, and stops them all. Their data is below one folder. */
final class Contenders implements Closeable {
    static final String HEADRACE = "Headrace";
    static final String HEADRACE_TCP = "Headrace, TCP";
    static final String HEADRACE_BULK = "Headrace, _bulk";
    static final String HEADRACE_OS = "Headrace, durability: os";
    static final String REDIS = "Redis";
    static final String REDIS_DEFAULT = "Redis, default: no log";
    static final String KAFKA = "Kafka";
    static final String KAFKA_DEFAULT = "Kafka, default: no sync";
    static final String NETTY = "Limit: bare Netty";
    static final String DISK = "Limit: synced writes";

    private static final String HEAP = "128m";

    final Path folder;
    private final Deque<AutoCloseable> started = new ArrayDeque<>();
    private final Map<String, Subject> subjects = new HashMap<>();
    private @Nullable KafkaBroker broker;
    private @Nullable ChildServer headrace;

    Contenders(Path folder) {
        this.folder = folder;
    }

    Subject get(String name) throws IOException {
        Subject subject = subjects.get(name);
        if (subject == null) {
            subject = keep(start(name));
            subjects.put(name, subject);
        }
        return subject;
    }

    /** The two that also transform, route and deliver. */
    List<Subject> pipelines() throws IOException {
        HeadraceSubject server =
                keep(new HeadraceSubject(HEADRACE, WireProtocol.HTTP, new ChildServer(folder, HEAP, FlowTrial.CONFIG)));
        return List.of(
                new HeadracePipeline(server, server.flow()),
                keep(new KafkaPipeline(KAFKA, broker(), folder.resolve("streams"))));
    }

    @Override
    public void close() {
        CloseHelper.closeAll(started);
    }

    private Subject start(String name) throws IOException {
        return switch (name) {
            case HEADRACE, HEADRACE_TCP, HEADRACE_BULK -> {
                headrace = headrace != null ? headrace : new ChildServer(folder, HEAP, "");
                yield new HeadraceSubject(
                        name,
                        name.equals(HEADRACE)
                                ? WireProtocol.HTTP
                                : name.equals(HEADRACE_TCP) ? WireProtocol.TCP : WireProtocol.BULK,
                        headrace);
            }
            case HEADRACE_OS ->
                new HeadraceSubject(
                        name, WireProtocol.HTTP, new ChildServer(folder, HEAP, "journal: {durability: os}"));
            case REDIS ->
                new RedisSubject(
                                name,
                                keep(RedisServer.start(folder.resolve("redis"), true))
                                        .address())
                        .requireSync();
            case REDIS_DEFAULT ->
                new RedisSubject(
                        name,
                        keep(RedisServer.start(folder.resolve("redis-default"), false))
                                .address());
            case KAFKA -> new KafkaSubject(name, broker(), "synced", true);
            case KAFKA_DEFAULT -> new KafkaSubject(name, broker(), "unsynced", false);
            case NETTY -> new BareNetty(folder.resolve("netty"));
            default -> throw new IllegalArgumentException(name);
        };
    }

    KafkaBroker broker() throws IOException {
        broker = broker != null ? broker : keep(new KafkaBroker(folder.resolve("kafka"), Duration.ofMillis(250)));
        return broker;
    }

    private <T extends AutoCloseable> T keep(T server) {
        started.push(server);
        return server;
    }
}
