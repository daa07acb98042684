package io.headrace.plugins.enrich;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.headrace.engine.Names;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import ua_parser.Client;
import ua_parser.Parser;

/** A set of uap-core's rules, with its answers for the commonest headers. Safe for any thread. */
final class AgentRules {
    /** Only this much of a header is read. Time grows with length, and real headers are shorter. */
    private static final int MAX_CHARS = 512;

    /** A header that is not cached is tried against over a thousand patterns. A full cache takes about 5 MB. */
    private static final int CACHED_HEADERS = 10_000;

    /** Loaded on first use, since compiling the patterns takes a quarter of a second. */
    private static final class BuiltIn {
        static final AgentRules RULES = new AgentRules(new Parser());
    }

    private final LoadingCache<String, String> answers;

    private AgentRules(Parser parser) {
        answers = Caffeine.newBuilder()
                .maximumSize(CACHED_HEADERS)
                .executor(Runnable::run)
                .build(header -> json(parser.parse(header)));
    }

    static AgentRules builtIn() {
        return BuiltIn.RULES;
    }

    static AgentRules read(Path file) throws IOException {
        try (InputStream yaml = Files.newInputStream(file)) {
            return new AgentRules(new Parser(yaml));
        } catch (RuntimeException e) { // The library has no exception of its own.
            String detail = e instanceof IllegalArgumentException
                    ? " (" + Names.quote(String.valueOf(e.getMessage())) + ")"
                    : "";
            throw new IOException(
                    "does not hold sound user agent rules" + detail + ". Use the regexes.yaml of uap-core.", e);
        }
    }

    /** The JSON that describes this header. */
    String describe(String header) {
        return answers.get(header.length() > MAX_CHARS ? header.substring(0, MAX_CHARS) : header);
    }

    private static String json(Client client) {
        TextBuffer out = new TextBuffer().append('{');
        member("browser", client.userAgent.family, out);
        member("browserVersion", version(client.userAgent.major, client.userAgent.minor, client.userAgent.patch), out);
        member("os", client.os.family, out);
        member("osVersion", version(client.os.major, client.os.minor, client.os.patch, client.os.patchMinor), out);
        member("device", client.device.family, out);
        return out.append('}').toString();
    }

    private static @Nullable String version(@Nullable String... parts) {
        String version = Stream.of(parts)
                .takeWhile(part -> part != null && !part.isEmpty())
                .collect(Collectors.joining("."));
        return version.isEmpty() ? null : version;
    }

    private static void member(String name, @Nullable String text, TextBuffer out) {
        JsonText.quote(name, Trees.separate(out, 1)).append(':');
        if (text == null) {
            out.append("null");
        } else {
            JsonText.quote(text, out);
        }
    }
}
