package io.headrace.ingest.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.kit.Digests;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells what a presented secret allows, in a time that does not depend on how near it is to a real one. Safe for any thread. */
public final class Tokens {
    /** For a listener that asks for no token. */
    public static final Tokens NONE = new Tokens();

    public static final String MISSING = "This listener needs a token.";

    private static final String BEARER = "Bearer ";

    private static final ThreadLocal<MessageDigest> SHA_256 = ThreadLocal.withInitial(Digests::sha256);

    private record KnownToken(ByteBuffer digest, Grant grant) {}

    private volatile List<KnownToken> known = List.of();

    /** Sets the tokens for requests and handshakes from here on. At first there are none. */
    public void replace(Collection<Token> tokens) {
        known = tokens.stream()
                .map(token -> new KnownToken(
                        ByteBuffer.wrap(digest(token.secret().reveal().strip())),
                        new Grant(Set.copyOf(token.scopes()), token.streams())))
                .toList();
    }

    public boolean areRequired() {
        return !known.isEmpty();
    }

    /** The secret in a request's Authorization header, or no text. */
    public static String presentedIn(HttpRequest request) {
        String header = request.headers().get(HttpHeaderNames.AUTHORIZATION);
        return header != null && header.regionMatches(true, 0, BEARER, 0, BEARER.length())
                ? header.substring(BEARER.length()).strip()
                : "";
    }

    /** The same, or the secret where other products' clients put theirs: after Splunk or ApiKey, or as a Basic password. */
    public String presentedBySender(HttpRequest request) {
        String[] words =
                request.headers().get(HttpHeaderNames.AUTHORIZATION, "").split(" +", 2);
        return switch (words.length < 2 ? "" : words[0].toLowerCase(Locale.ROOT)) {
            case "splunk" -> words[1].strip();
            // Elasticsearch's clients send a key as it is, or with its id in the form of a user and password.
            case "apikey" -> find(words[1].strip()) != null ? words[1].strip() : password(words[1].strip());
            case "basic" -> password(words[1].strip());
            default -> presentedIn(request);
        };
    }

    /** Throws {@code UNAUTHORIZED} if tokens are required and this is none of them. */
    public Grant grant(String secret) {
        if (!areRequired()) {
            return Grant.EVERYTHING;
        }
        Grant found = find(secret);
        if (found == null) {
            throw new HeadraceException(
                    ErrorCode.UNAUTHORIZED,
                    (secret.isEmpty() ? MISSING : "The token is not one of this server's.")
                            + " Give one as 'Authorization: Bearer', as token= in a TCP handshake, or in HEADRACE_TOKEN for a command.");
        }
        return found;
    }

    private @Nullable Grant find(String secret) {
        byte[] presented = digest(secret);
        Grant found = null;
        for (KnownToken each : known) {
            found = MessageDigest.isEqual(presented, each.digest().array()) ? each.grant() : found;
        }
        return found;
    }

    private static String password(String encoded) {
        try {
            return new String(Base64.getDecoder().decode(encoded), UTF_8).replaceFirst("^[^:]*:", "");
        } catch (IllegalArgumentException notBase64) {
            return encoded;
        }
    }

    private static byte[] digest(String secret) {
        return SHA_256.get().digest(secret.getBytes(UTF_8));
    }
}
