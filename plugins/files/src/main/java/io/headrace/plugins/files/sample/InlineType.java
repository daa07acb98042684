package io.headrace.plugins.files.sample;

import io.headrace.engine.Names;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.config.Verbatim;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.ReadOptions;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code type: inline}. */
public final class InlineType extends Described<InlineType.Config> implements PollingType<InlineType.Config> {
    /** Data as it is written in the config. */
    public record InlineText(String text) implements Verbatim {
        public static InlineText parse(String text) {
            return new InlineText(text);
        }

        @Override
        public String toString() {
            return text;
        }
    }

    /** The config of an {@code inline} source. */
    public record Config(
            @Setting(doc = "The data, exactly as it is written. Expressions in it are not evaluated.")
            InlineText text,

            @Setting(doc = "What the text holds.", fallback = "json")
            Format format,

            @Setting(doc = "The stream to write to. Left out, it is the source's id.", optional = true) @Nullable
            String stream,

            @Setting(
                    doc =
                            "How long to wait before storing the text again. Left out, it is stored once, and again only when it changes.",
                    optional = true)
            @Nullable
            Duration interval,

            @Setting(doc = "") ReadOptions reading) {
        public Config {
            Optional.ofNullable(stream).ifPresent(Names::requireWritableStream);
            if (format.isBinary()) {
                throw new IllegalArgumentException("the format " + format.word()
                        + " is binary, so text cannot hold it. Choose a text format, or use a directory source.");
            }
            reading.requireFit(format);
        }
    }

    public InlineType() {
        super("inline", Config.class, "Stores the records of a text in the config, exactly once or at an interval.");
    }

    @Override
    public Source create(Config config, Inlet inlet) {
        return new InlineSource(config, inlet);
    }
}
