package io.headrace.kit.files;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.Names;
import io.headrace.engine.config.Setting;
import io.headrace.kit.config.Inlined;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.Multiline;
import io.headrace.kit.format.ReadOptions;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Which files of a folder are read, and how. */
public record FileOptions(
        @Setting(doc = "Which names to read.", fallback = "*")
        Glob pattern,

        @Setting(doc = "Whether to read the folders below it too.", fallback = "false")
        boolean recursive,

        @Setting(
                doc = "What the files hold. Left out, each name's ending says, and otherwise it is json.",
                optional = true)
        @Nullable
        Format format,

        @Setting(doc = "The stream to write to. Left out, it is the source's id.", optional = true) @Nullable
        String stream,

        @Setting(doc = "Whether records get the fields hdr__file_name and hdr__file_size.", fallback = "false")
        boolean fileColumns,

        @Setting(doc = "Joins the lines of one event, such as a stack trace, into one record.", optional = true)
        @Nullable
        Multiline multiline,

        @Setting(doc = "") ReadOptions reading)
        implements Inlined {
    /** Names that copiers, browsers, editors and the files target use while they write. */
    private static final Pattern UNFINISHED =
            Pattern.compile("(?is)(\\.|_|~\\$).*|.*\\.(tmp|part|partial|filepart|crdownload)");

    public FileOptions {
        Optional.ofNullable(stream).ifPresent(Names::requireWritableStream);
        format = format == null && multiline != null ? Format.TEXT : format;
        reading.requireFit(format);
        Multiline.requireText(multiline, requireNonNullElse(format, Format.JSON), reading);
    }

    public static boolean isUnfinished(String name) {
        return UNFINISHED.matcher(name).matches();
    }
}
