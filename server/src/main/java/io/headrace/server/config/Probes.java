package io.headrace.server.config;

import static java.util.Objects.requireNonNullElse;

import io.headrace.core.config.StageConfig;
import io.headrace.core.config.StepConfig;
import io.headrace.engine.config.ComponentType;
import io.headrace.kit.IoErrors;
import io.headrace.kit.Threads;
import io.headrace.kit.remote.Remote;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Tries the outside systems of a config, all at once. */
public final class Probes {
    /** Longer than any client's own timeout, which gives the better message. */
    private static final Duration PATIENCE = Remote.TIMEOUT.plusSeconds(15);

    /** How an attempt ended. */
    public enum Verdict {
        OK,
        FAILED,
        UNTRIED
    }

    /** The result for one component, whose {@code place} is its key in the config. */
    public record Outcome(String place, String type, Verdict verdict, String detail) {}

    private record Attempt(String place, String type, boolean isStage, Future<Optional<String>> result) {}

    private final List<Attempt> attempts = new ArrayList<>();

    private Probes() {}

    /** The outcomes in the config's order. A stage that has nothing to try is left out. */
    public static List<Outcome> run(ServerConfig config) {
        Probes probes = new Probes();
        config.sources().forEach((id, source) -> probes.start("sources." + id, source.type(), source.config(), false));
        config.flows().forEach((id, flow) -> {
            Optional.ofNullable(flow.from().cluster())
                    .ifPresent(
                            cluster -> probes.start("flows." + id + ".from", cluster.type(), cluster.config(), false));
            Stream.<StepConfig>concat(flow.stages().stream(), flow.targets().stream())
                    .forEach(step -> probes.start(
                            "flows." + id + "." + step.name(),
                            step.component().type(),
                            step.component().config(),
                            step instanceof StageConfig));
        });
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        return probes.attempts.stream()
                .flatMap(attempt -> outcomeOf(attempt, deadline).stream())
                .toList();
    }

    private <C> void start(String place, ComponentType<C> type, Object config, boolean isStage) {
        FutureTask<Optional<String>> task =
                new FutureTask<>(() -> type.probe(type.configType().cast(config)));
        Thread thread = Threads.daemon("headrace-probe", task);
        thread.setContextClassLoader(type.getClass().getClassLoader());
        thread.start();
        attempts.add(new Attempt(place, type.name(), isStage, task));
    }

    private static Optional<Outcome> outcomeOf(Attempt attempt, long deadlineNanos) {
        Verdict verdict = Verdict.FAILED;
        String detail;
        try {
            Optional<String> result = attempt.result().get(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
            if (result.isEmpty() && attempt.isStage()) {
                return Optional.empty();
            }
            verdict = result.isPresent() ? Verdict.OK : Verdict.UNTRIED;
            detail = result.orElse("this type has no connection to try");
        } catch (ExecutionException e) {
            detail = IoErrors.describe(requireNonNullElse(e.getCause(), e));
        } catch (TimeoutException e) {
            attempt.result().cancel(true);
            detail = Remote.SILENT;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            detail = "the attempt was interrupted. Run it again.";
        }
        return Optional.of(new Outcome(attempt.place(), attempt.type(), verdict, detail));
    }
}
