package io.headrace.plugins.http;

import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.format.Utf8Input;
import io.headrace.kit.json.JsonScanner;
import io.headrace.kit.json.JsonSpan;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;

/** Reads an answer as one JSON value. */
final class Json {
    private Json() {}

    /** Returns it on one line, or throws a {@link HeadraceException}. */
    static TextBuffer whole(byte[] body, Charset charset, Limits limits) throws IOException {
        byte[] text = Utf8Input.of(new ByteArrayInputStream(body), charset).readAllBytes();
        return JsonSpan.parse(text, new JsonScanner(limits.nesting())).write(new TextBuffer());
    }
}
