package io.headrace.server.admin;

import io.headrace.core.Replicas;
import io.headrace.core.consumer.Consumers;
import io.headrace.core.erase.Erasing;
import io.headrace.core.flow.Flows;
import io.headrace.core.journal.JournalReader;
import io.headrace.core.metrics.Metrics;
import io.headrace.engine.HeadraceException;
import io.headrace.ingest.access.Tokens;
import io.headrace.kit.Io;
import io.headrace.server.config.ServerConfig;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** What admin sees of its server, and can do to it. */
public record Served(
        Supplier<Optional<HeadraceException>> unready,
        Metrics metrics,
        Supplier<Map<String, Object>> status,
        Supplier<ServerConfig> config,
        Io.Supplier<Map<String, Object>> reload,
        JournalReader journal,
        Flows flows,
        Replicas replicas,
        Erasing erasing,
        Consumers consumers,
        InstantSource clock,
        Observer observer,
        Tokens tokens) {}
