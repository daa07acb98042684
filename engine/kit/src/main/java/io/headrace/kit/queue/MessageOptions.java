package io.headrace.kit.queue;

import io.headrace.engine.Names;
import io.headrace.engine.config.Setting;
import io.headrace.kit.config.Inlined;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.ReadOptions;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a broker's messages are read, and where they go. */
public record MessageOptions(
        @Setting(doc = "The stream to write to. Left out, it is the source's id.", optional = true) @Nullable
        String stream,

        @Setting(doc = "What each message holds.", fallback = "json")
        Format format,

        @Setting(doc = "") ReadOptions reading)
        implements Inlined {
    public static final String TRUST_DOC =
            "Whether senders may set the attributes that targets act on, such as sdc.operation.type.";

    public MessageOptions {
        Optional.ofNullable(stream).ifPresent(Names::requireWritableStream);
    }
}
