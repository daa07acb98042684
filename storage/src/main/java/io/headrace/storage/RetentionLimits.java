package io.headrace.storage;

import io.headrace.core.config.StreamPattern;
import io.headrace.engine.config.ByteSize;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The limits of the journal and of its streams. Of the patterns that match a stream, the most specific applies. For one thread. */
final class RetentionLimits {
    private static final JournalSettings.Retain NONE = new JournalSettings.Retain(null, null);

    private final JournalSettings.Retain journal;
    private final Map<StreamPattern, StreamSettings> streams;
    private final Map<String, JournalSettings.Retain> known = new HashMap<>();

    RetentionLimits(JournalSettings.Retain journal, Map<StreamPattern, StreamSettings> streams) {
        this.journal = journal;
        this.streams = streams;
    }

    boolean isOn() {
        return journal.isOn() || hasStreamLimits();
    }

    boolean hasStreamLimits() {
        return streams.values().stream().anyMatch(stream -> stream.retain().isOn());
    }

    JournalSettings.Retain journal() {
        return journal;
    }

    /** The stream's own limits, without the journal's. */
    JournalSettings.Retain own(String stream) {
        return known.computeIfAbsent(
                stream,
                name -> streams.entrySet().stream()
                        .filter(each -> each.getKey().matches(name))
                        .max(Comparator.comparingInt(each -> each.getKey().specificity()))
                        .map(each -> each.getValue().retain())
                        .orElse(NONE));
    }

    @Nullable
    Duration ageOf(String stream) {
        Duration own = own(stream).age();
        return own != null ? own : journal.age();
    }

    /** Whether some stream may be kept although its records have this age. */
    boolean keepsAnyStreamAt(Duration age) {
        return streams.values().stream()
                .anyMatch(stream -> stream.retain().age() != null
                        && !exceeds(age, stream.retain().age()));
    }

    static boolean exceeds(Duration age, @Nullable Duration limit) {
        return limit != null && age.compareTo(limit) > 0;
    }

    static boolean exceeds(long bytes, @Nullable ByteSize limit) {
        return limit != null && bytes > limit.bytes();
    }
}
