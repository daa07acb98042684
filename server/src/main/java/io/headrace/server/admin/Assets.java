package io.headrace.server.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.ingest.access.Tokens;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.regex.Pattern;

/** The console's own files. They hold nothing of a server's, so they need no token. */
final class Assets {
    /** Nothing from elsewhere, nothing inline, no framing, and no way to turn text into markup. */
    static final String POLICY =
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
                    + " base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

    private static final Pattern FILE = Pattern.compile("/console/[a-z]+\\.(js|css|svg)");
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

    private Assets() {}

    /** Returns whether the request was for one of them. Without a token that is needed, the page comes as a 401, and asks for one. */
    static boolean serve(AdminCall call, String path, Tokens tokens) throws IOException {
        String name =
                path.equals("/") ? "console/index.html" : FILE.matcher(path).matches() ? path.substring(1) : "";
        if (name.isEmpty()
                || !(call.method().equals(HttpMethod.GET) || call.method().equals(HttpMethod.HEAD))) {
            return false;
        }
        try (InputStream in = Assets.class.getResourceAsStream(name)) {
            boolean lacksToken =
                    path.equals("/") && tokens.areRequired() && call.token().isEmpty();
            if (path.equals("/") && !lacksToken) {
                tokens.grant(call.token());
            }
            if (in != null) {
                call.answer(
                        lacksToken ? HttpResponseStatus.UNAUTHORIZED : HttpResponseStatus.OK,
                        TYPES.get(name.substring(name.indexOf('.') + 1)) + "; charset=utf-8",
                        new String(in.readAllBytes(), UTF_8));
            }
            return in != null;
        }
    }
}
