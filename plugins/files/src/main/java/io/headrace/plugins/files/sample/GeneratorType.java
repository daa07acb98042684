package io.headrace.plugins.files.sample;

import io.headrace.engine.Names;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code type: generator}. */
public final class GeneratorType extends Described<GeneratorType.Config> implements PollingType<GeneratorType.Config> {
    /** The config of a {@code generator} source. */
    public record Config(
            @Setting(doc = "Each field's name, and the kind of value that it gets.")
            Map<String, GeneratedKind> fields,

            @Setting(doc = "Attributes that every record gets.")
            Map<AttributeName, String> attributes,

            @Setting(
                    doc = "How many records to make in all, also across restarts. Left out, there is no end.",
                    optional = true,
                    min = "0")
            @Nullable
            Integer count,

            @Setting(doc = "How many records to make at a time.", fallback = "1000", min = "1")
            int batchSize,

            @Setting(doc = "How long to wait after each batch.", fallback = "1s")
            Duration interval,

            @Setting(doc = "Makes the same records in every run. Left out, they differ.", optional = true) @Nullable
            Integer seed,

            @Setting(doc = "The stream to write to. Left out, it is the source's id.", optional = true) @Nullable
            String stream) {
        public Config {
            Optional.ofNullable(stream).ifPresent(Names::requireWritableStream);
        }
    }

    public GeneratorType() {
        super("generator", Config.class, "Makes records with random values, for trying out flows.");
    }

    @Override
    public Source create(Config config, Inlet inlet) {
        return new GeneratorSource(config, inlet);
    }
}
