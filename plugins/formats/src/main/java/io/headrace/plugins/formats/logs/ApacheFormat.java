package io.headrace.plugins.formats.logs;

import io.headrace.engine.Limits;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import java.io.IOException;

/** {@code format: apache}: the common and the combined access log. The fields have the names that grok gives them. */
public class ApacheFormat extends LineFormat<LineFormat.PlainLines> {
    public ApacheFormat() {
        this("apache");
    }

    ApacheFormat(String name) {
        super(name, PlainLines.class, "A web server's access log, in the common or the combined format.");
    }

    @Override
    public boolean givesPlainJson(PlainLines options) {
        return false;
    }

    @Override
    public Decoder decoder(Content content, PlainLines options, Limits limits) throws IOException {
        return lines(content, options.charset(), limits, parser(options));
    }

    @Override
    LineReader reader(PlainLines options) {
        return new AccessLineReader();
    }
}
