package io.headrace.plugins.stages.lookup;

import io.headrace.engine.Names;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.flow.StageType;
import io.headrace.engine.flow.StateSpec;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.expression.Condition;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.json.TypedJson;
import io.headrace.kit.lookup.BackendOptions;
import io.headrace.plugins.stages.KeyText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds to each record the row with its key: from a stream as of the record's place in the journal, or from a file or a database. */
public final class Lookup extends Described<Lookup.Config> implements StageType<Lookup.Config> {
    /** What becomes of a record for which there is no row. */
    public enum OnMissing {
        PASS,
        DROP,
        ERROR
    }

    /** The config of a {@code lookup} stage. */
    public record Config(
            @Setting(doc = "The record's key: one expression, or a list of them.")
            List<Expression> key,

            @Setting(doc = "The field for the row.") FieldPath into,

            @Setting(
                    doc =
                            "What becomes of a record for which there is no row: it passes with null in that field, is dropped, or fails.",
                    fallback = "pass")
            OnMissing onMissing,

            @Setting(
                    doc =
                            "The stream that has the rows. Each record gets the latest row that is before it in the journal.",
                    optional = true)
            @Nullable
            String stream,

            @Setting(doc = "With stream: a row's key.") List<Expression> streamKey,

            @Setting(
                    doc = "With stream: which of its records are rows, such as those of one captured table.",
                    optional = true)
            @Nullable
            Condition streamWhen,

            @Setting(
                    doc = "In place of stream: a file that has the rows. It is read again when it changes.",
                    optional = true)
            @Nullable
            Path file,

            @Setting(doc = "With file: a row's key.") List<Expression> fileKey,

            @Setting(doc = "With file: its format. Left out, its name says.", optional = true) @Nullable
            Format format,

            @Setting(doc = "") ReadOptions reading,
            @Setting(doc = "") BackendOptions backend) {
        public Config {
            KeyText.require("key", key);
            into.requireSingle();
            if (into.equals(FieldPath.ROOT)) {
                throw new IllegalArgumentException("into: / would replace the whole record. Name a field for the row.");
            }
            if (Stream.of(stream, file).filter(Objects::nonNull).count()
                            + backend.values().size()
                    != 1) {
                throw new IllegalArgumentException(
                        "say where the rows are, with just one of stream, file, jdbc and couchbase.");
            }
            requireFit("stream", stream != null, streamKey, key, streamWhen != null);
            requireFit(
                    "file",
                    file != null,
                    fileKey,
                    key,
                    format != null || !reading.values().isEmpty());
            if (stream != null) {
                Names.requireStream(stream);
            }
        }

        private static void requireFit(
                String origin, boolean isUsed, List<Expression> rowKey, List<Expression> key, boolean hasOtherKeys) {
            if (!isUsed && (hasOtherKeys || !rowKey.isEmpty())) {
                throw new IllegalArgumentException(
                        "some of these settings apply only to a lookup in a " + origin + ". Remove them.");
            }
            if (isUsed) {
                KeyText.require(origin + "Key", rowKey);
                if (rowKey.size() != key.size()) {
                    throw new IllegalArgumentException(
                            "key and " + origin + "Key must have the same number of expressions.");
                }
            }
        }
    }

    public Lookup() {
        super(
                "lookup",
                Config.class,
                "Adds to each record the row with its key, from another stream, a file or a database.");
    }

    @Override
    public boolean onlyComputes(Config config) {
        return config.backend().values().isEmpty();
    }

    @Override
    public Optional<StateSpec> state(Config config) {
        return Optional.ofNullable(config.stream())
                .map(stream -> new StateSpec(
                        stream + " " + KeyText.shapeOf(config.streamKey()) + " "
                                + (config.streamWhen() == null
                                        ? ""
                                        : config.streamWhen().identity()),
                        List.of(stream),
                        false,
                        SideTable.erasure(stream)));
    }

    @Override
    public void verify(Config config) {
        config.backend().verify(config.key());
        try {
            if (config.file() != null) {
                FileRows.of(config);
            }
        } catch (IOException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return config.backend().probe();
    }

    @Override
    public Stage create(Config config, Route route) {
        return new LookupStage(config, route, null);
    }

    /** A case may give the rows of any lookup. It must give those of a database. */
    @Override
    public Optional<Stage> createOffline(Config config, Route route, @Nullable Map<String, String> lookups) {
        if (lookups == null && config.backend().values().isEmpty()) {
            return Optional.empty();
        }
        KeyText keys = new KeyText(config.key());
        return Optional.of(new LookupStage(config, route, record -> {
            String key = keys.shown(record);
            if (lookups == null) {
                throw Outage.of(
                        new IOException("it needs the row for the key " + (key == null ? "null" : Names.quote(key))
                                + ". Give that under the stage's id in the case's lookups, or {} for no rows."));
            }
            return key == null || !lookups.containsKey(key)
                    ? null
                    : new TypedJson(new TextBuffer().append(lookups.get(key)), "");
        }));
    }
}
