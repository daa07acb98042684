package io.headrace.kit.files;

import io.headrace.engine.Names;
import io.headrace.engine.config.ByteSize;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.TargetType;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.value.FieldPath;
import io.headrace.kit.config.Inlined;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.WriteOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How records are laid out in files, wherever those end up. */
public record Landing(
        @Setting(doc = "How each record is written. Text is one field of it.", fallback = "json")
        Format format,

        @Setting(doc = "The field that the text format writes.", fallback = "/text")
        FieldPath textField,

        @Setting(doc = "") WriteOptions writing,

        @Setting(doc = "A template for each record's directory. Left out, it is the root itself.", optional = true)
        @Nullable
        Expression directory,

        @Setting(doc = "Whether the targetDirectory attribute names the directory instead.", fallback = "false")
        boolean directoryInHeader,

        @Setting(
                doc = "A date for the template's time parts and for lateness. Left out, it is the receive time.",
                optional = true)
        @Nullable
        Expression timeBasis,

        @Setting(doc = "The zone of the time parts.", fallback = "UTC")
        ZoneId timeZone,

        @Setting(doc = "How long after the end of its time slot a record may be received.", fallback = "1h")
        Duration lateLimit,

        @Setting(doc = "Whether a late record is an error, or goes to lateDirectory.", fallback = "error")
        Late late,

        @Setting(
                doc = "A template for late records, by their receive time.",
                fallback = "late/${YYYY()}-${MM()}-${DD()}")
        Expression lateDirectory,

        @Setting(doc = "A record that has this attribute starts a new file in its directory.", optional = true)
        @Nullable
        AttributeName rollAttribute,

        @Setting(doc = "Records at which a file is finished. 0 is no limit.", fallback = "0", min = "0")
        int maxRecords,

        @Setting(doc = "Size before compression at which a file is finished.", fallback = "256MiB", min = "1")
        ByteSize maxBytes,

        @Setting(doc = "Age at which a file is finished.", fallback = "15m", min = "1ms")
        Duration maxAge,

        @Setting(doc = "Time without a record after which a file is finished.", fallback = "30s", min = "1ms")
        Duration maxIdle,

        @Setting(
                doc = "Most unfinished files. Past it the oldest is finished. They hold no file descriptors.",
                fallback = "20000",
                min = "1")
        int maxOpenFiles)
        implements Inlined {
    /** What becomes of a late record. */
    public enum Late {
        ERROR,
        FILE
    }

    public Landing {
        writing.check(format);
        if (directoryInHeader && directory != null) {
            throw new IllegalArgumentException("directoryInHeader replaces the directory template. Keep one of them.");
        }
        if (timeBasis != null && !timeBasis.isLone()) {
            throw new IllegalArgumentException(
                    "timeBasis must be one expression that gives a date, such as ${time:millisecondsToDateTime(record:value('/at'))}.");
        }
    }

    public TargetType.Effects effects(@Nullable Path root) {
        return new TargetType.Effects(
                null, true, rollAttribute == null ? Set.of() : Set.of(rollAttribute.toString()), root);
    }

    public static IllegalArgumentException outsideRoot(Expression directory, Object root) {
        return new IllegalArgumentException("the directory " + Names.quote(directory.toString())
                + " lies outside the root " + root + ". Make it relative, or widen the root.");
    }
}
