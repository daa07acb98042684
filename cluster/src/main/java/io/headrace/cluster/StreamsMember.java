package io.headrace.cluster;

import io.headrace.core.config.ClusterType;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.io.Documents;
import io.headrace.kit.IoErrors;
import io.headrace.kit.Threads;
import io.headrace.plugins.kafka.KafkaClients;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a cluster flow in this process, and starts it afresh after any failure that is not a {@link Stop}. */
final class StreamsMember implements ClusterType.Member {
    private static final Logger LOG = LoggerFactory.getLogger(StreamsMember.class);
    private static final Duration LOOK = Duration.ofSeconds(1);

    private final CountDownLatch stopping = new CountDownLatch(1);
    private final KafkaCluster.Config config;
    private final ClusterType.Job job;
    private final Thread thread;
    private volatile @Nullable KafkaStreams running;
    private volatile String reason = "";
    private volatile boolean halted;

    StreamsMember(KafkaCluster.Config config, ClusterType.Job job) {
        this.config = config;
        this.job = job;
        this.thread = Threads.daemon("cluster-" + job.id(), this::run);
        job.metrics()
                .gauge(
                        "headrace_flow_stalled",
                        "1 while the flow is retrying or stopped.",
                        () -> reason.isEmpty() ? 0 : 1,
                        "flow",
                        job.id());
    }

    @Override
    public void start() {
        thread.start();
    }

    @Override
    public Map<String, Object> status() {
        KafkaStreams streams = running;
        List<String> partitions = streams == null
                ? List.of()
                : streams.metadataForLocalThreads().stream()
                        .flatMap(each -> each.activeTasks().stream())
                        .flatMap(task -> task.topicPartitions().stream())
                        .map(String::valueOf)
                        .sorted()
                        .toList();
        String why = reason;
        Map<String, Object> status = Documents.object(
                "state",
                halted ? "stopped" : why.isEmpty() ? "running" : "retrying",
                "reason",
                why,
                "partitions",
                partitions);
        status.values().removeIf(""::equals);
        return status;
    }

    @Override
    public void stop() {
        stopping.countDown();
    }

    @Override
    public boolean awaitEnd(Duration patience) {
        return Threads.join(thread, patience);
    }

    private void run() {
        try {
            do {
                try {
                    attempt();
                } catch (RuntimeException e) {
                    explain(e);
                }
            } while (!halted && !stopping.await(LOOK.toNanos(), TimeUnit.NANOSECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void attempt() throws InterruptedException {
        Admin admin = KafkaClients.admin(config.subscription().brokers());
        try {
            KafkaClients.createUnlessPresent(admin, config.errorTopic(job.id()), Map.of());
            KafkaClients.createUnlessPresent(admin, config.eventTopic(job.id()), Map.of());
            Set<String> present = KafkaClients.await(admin.listTopics().names());
            List<String> missing = config.subscription().topics().stream()
                    .filter(topic -> !present.contains(topic))
                    .toList();
            if (missing.isEmpty()) {
                watch(StreamsFlow.build(config, job, admin, this::recovered), admin);
            } else {
                enter("it is waiting for these topics to exist: " + String.join(", ", missing) + ".");
            }
        } finally {
            admin.close(Duration.ZERO);
        }
    }

    private void watch(KafkaStreams streams, Admin admin) throws InterruptedException {
        AtomicBoolean failed = new AtomicBoolean();
        streams.setUncaughtExceptionHandler(failure -> {
            explain(failure);
            failed.set(true);
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
        running = streams;
        try {
            streams.start();
            while (!failed.get()
                    && !streams.state().hasStartedOrFinishedShuttingDown()
                    && !stopping.await(LOOK.toNanos(), TimeUnit.NANOSECONDS)) {
                try {
                    // Kafka Streams waits for its brokers without a word.
                    KafkaClients.await(admin.describeCluster().clusterId());
                    if (streams.state() == KafkaStreams.State.RUNNING && !failed.get()) {
                        recovered();
                    }
                } catch (KafkaException e) {
                    explain(e);
                }
            }
        } finally {
            running = null;
            streams.close(CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP)
                    .withTimeout(KafkaClients.PATIENCE));
        }
    }

    private void recovered() {
        if (!reason.isEmpty() && !halted) {
            enter("");
        }
    }

    private void explain(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof Stop) {
                halted = true;
                enter(String.valueOf(cause.getMessage()));
                return;
            }
            if (cause instanceof UncheckedIOException || cause instanceof Outage) {
                enter(cause instanceof Outage outage ? remedy(outage) : IoErrors.describe(cause));
                return;
            }
        }
        if (!halted) {
            enter(IoErrors.describe(KafkaClients.failure(config.subscription().brokers(), failure)));
        }
    }

    private static String remedy(Outage outage) {
        try {
            outage.remedy().run();
            return "";
        } catch (IOException e) {
            return IoErrors.describe(e);
        }
    }

    private void enter(String why) {
        if (!why.equals(reason)) {
            reason = why;
            if (why.isEmpty()) {
                LOG.info("Flow '{}' is running", job.id());
            } else {
                LOG.error("Flow '{}' is {}: {}", job.id(), halted ? "stopped" : "retrying", why);
            }
        }
    }
}
