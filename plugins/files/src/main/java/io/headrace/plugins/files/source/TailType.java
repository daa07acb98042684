package io.headrace.plugins.files.source;

import io.headrace.engine.Names;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.files.FolderProbes;
import io.headrace.kit.files.Glob;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.Multiline;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.queue.FirstStart;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code type: tail}. */
public final class TailType extends Described<TailType.Config> implements PollingType<TailType.Config> {
    /** What each line holds. */
    public enum TailFormat {
        TEXT,
        JSON,
        NDJSON,
        CSV,
        TSV,
        SDC,
        APACHE,
        NGINX,
        GROK,
        REGEX,
        LOGFMT,
        CEF
    }

    /** The config of a {@code tail} source. */
    public record Config(
            @Setting(doc = "The folder that holds the files.")
            Path path,

            @Setting(doc = "Which names to follow, such as app.log*.", fallback = "*")
            Glob pattern,

            @Setting(doc = "What each line holds.", fallback = "text")
            TailFormat format,

            @Setting(doc = "The stream to write to. Left out, it is the source's id.", optional = true) @Nullable
            String stream,

            @Setting(doc = "A value for each record's tag attribute.", optional = true) @Nullable
            String tag,

            @Setting(doc = "Whether records get the fields hdr__file_name and hdr__file_size.", fallback = "false")
            boolean fileColumns,

            @Setting(doc = "Joins the lines of one event, such as a stack trace, into one record.", optional = true)
            @Nullable
            Multiline multiline,

            @Setting(doc = "Whether to follow the files in the folders below it too.", fallback = "false")
            boolean recursive,

            @Setting(
                    doc = "With latest, the lines that the files hold when the source first runs are passed over.",
                    fallback = "earliest")
            FirstStart start,

            @Setting(doc = "") ReadOptions reading) {

        public Config {
            if (stream != null) {
                Names.requireWritableStream(stream);
            }
            reading.requireFit(formatOf(format));
            Multiline.requireText(multiline, formatOf(format), reading);
        }

        Format lines() {
            return formatOf(format);
        }

        private static Format formatOf(TailFormat format) {
            return format == TailFormat.JSON ? Format.NDJSON : Format.parse(format.name());
        }
    }

    public TailType() {
        super(
                "tail",
                Config.class,
                "Follows files as lines are added to them, through rotation, compression and truncation. Exactly once.");
    }

    @Override
    public List<Path> folders(Config config) {
        return List.of(config.path());
    }

    @Override
    public Source create(Config config, Inlet inlet) {
        return new TailSource(config, inlet);
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return FolderProbes.reading(config.path(), false);
    }
}
