package io.headrace.ingest;

import io.headrace.core.consumer.Consumers;
import io.headrace.core.memory.BufferPool;
import io.headrace.core.metrics.Metrics;
import io.headrace.core.sequencer.IngestRing;
import io.headrace.core.targets.Replies;
import io.headrace.engine.Limits;
import io.headrace.ingest.access.Tokens;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * What the engine and the config give all listeners.
 *
 * @param obeyed attributes that the config has its targets act on, in lower case
 * @param isDiskFull whether senders are being refused for lack of room
 * @param commitHere commits what the ring holds on the calling thread, or returns false
 */
public record Intake(
        IngestRing ring,
        BufferPool pool,
        Limits limits,
        Metrics metrics,
        String journalId,
        Set<String> obeyed,
        Tokens tokens,
        BooleanSupplier isDiskFull,
        BooleanSupplier commitHere,
        Replies replies,
        Supplier<Consumers> consumers) {}
