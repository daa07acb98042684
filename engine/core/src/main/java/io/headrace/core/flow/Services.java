package io.headrace.core.flow;

import io.headrace.core.metrics.Metrics;
import io.headrace.core.targets.Replies;
import io.headrace.engine.Limits;
import io.headrace.engine.io.Disk;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;

/** What the server gives its flows. */
public record Services(
        FlowJournal journal,
        History history,
        Limits limits,
        Metrics metrics,
        Disk disk,
        Path dataFolder,
        InstantSource clock,
        LongSupplier nanoTime,
        FlowResources resources,
        Replies replies,
        TableBoard tables,
        CompletableFuture<String> finishRequest) {}
