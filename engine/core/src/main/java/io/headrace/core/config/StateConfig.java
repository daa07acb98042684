package io.headrace.core.config;

import io.headrace.engine.config.ByteSize;
import io.headrace.engine.config.Setting;
import java.time.Duration;

/** A flow's {@code state}. */
public record StateConfig(
        @Setting(
                doc = "How often the state is saved. A restart reads the journal again from the last snapshot.",
                fallback = "30s",
                min = "1ms")
        Duration snapshotInterval,

        @Setting(
                doc = "The most disk that one snapshot may take. A flow that exceeds it stops.",
                fallback = "16GiB",
                min = "1KiB")
        ByteSize maxBytes,

        @Setting(
                doc = "Memory outside the heap for the entries that were last used.",
                fallback = "32MiB",
                min = "64KiB",
                max = "1GiB")
        ByteSize cacheBytes) {}
