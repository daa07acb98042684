package example;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.Limits;
import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.FormatType;
import io.headrace.engine.value.JsonText;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** A user's own format, which has an option and cannot be written. */
public final class Fixed extends Described<Fixed.Options> implements FormatType<Fixed.Options> {
    public record Options(
            @Setting(doc = "Bytes in each record.", fallback = "2", min = "1")
            int width) {
        public Options {
            if (width == 13) {
                throw new IllegalArgumentException("13 is unlucky.");
            }
        }
    }

    public Fixed() {
        super("fixed", Options.class, "Strings of one length.");
    }

    @Override
    public List<String> mediaTypes() {
        return List.of("application/x-fixed", "+fixed");
    }

    @Override
    public Decoder decoder(Content content, Options options, Limits limits) throws IOException {
        InputStream in = content.stream();
        return item -> {
            byte[] bytes = in.readNBytes(options.width());
            JsonText.quote(new String(bytes, UTF_8), item.value);
            return bytes.length > 0;
        };
    }
}
