package io.headrace.compare;

import static io.headrace.compare.Contenders.HEADRACE;
import static io.headrace.compare.Contenders.KAFKA;
import static io.headrace.compare.Contenders.REDIS;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.agrona.IoUtil;

/** Starts each server on an empty folder, one at a time, and then watches the last of each idle, side by side. */
final class StartTrial {
    private StartTrial() {}

    static void run(Path folder, ComparisonPlan plan, Results results) throws IOException {
        List<String> headrace =
                List.of(System.getProperty("headrace.launcher"), "run", "--http", "0", "--tcp", "0", "--admin", "0");
        for (int i = 0; i < plan.rounds(); i++) {
            Path own = folder.resolve("start-" + i);
            Duration settle = plan.duration().multipliedBy(i + 1 < plan.rounds() ? 0 : 6);
            try (RedisServer redis = RedisServer.start(own.resolve("redis"), true);
                    ServerProcess server = new ServerProcess(own.resolve("headrace"), headrace)) {
                results.add(Measure.START, HEADRACE, 1000 * server.await("ready http"));
                results.add(Measure.START, REDIS, 1000 * redis.startSeconds());
                try (KafkaBroker kafka = new KafkaBroker(own.resolve("kafka"), Duration.ofMinutes(5))) {
                    results.add(Measure.START, KAFKA, 1000 * kafka.startSeconds);
                    if (!settle.isZero()) {
                        watch(
                                List.of(
                                        Map.entry(HEADRACE, server),
                                        Map.entry(REDIS, redis.program()),
                                        Map.entry(KAFKA, kafka.program)),
                                settle,
                                results);
                    }
                }
            }
            IoUtil.delete(own.toFile(), false);
        }
    }

    /** Leaves them this long to settle, and measures over as long again. */
    private static void watch(List<Map.Entry<String, ServerProcess>> programs, Duration time, Results results)
            throws IOException {
        LockSupport.parkNanos(time.toNanos());
        List<Duration> before =
                programs.stream().map(each -> each.getValue().usage().cpuTime()).toList();
        long started = System.nanoTime();
        LockSupport.parkNanos(time.toNanos());
        for (int i = 0; i < programs.size(); i++) {
            ProcessUsage program = programs.get(i).getValue().usage();
            results.add(
                    Measure.IDLE_CPU,
                    programs.get(i).getKey(),
                    100.0 * program.cpuTime().minus(before.get(i)).toNanos() / (System.nanoTime() - started));
            results.add(Measure.RESIDENT, programs.get(i).getKey(), program.residentMebibytes());
        }
    }
}
