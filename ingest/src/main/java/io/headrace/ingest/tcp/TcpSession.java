package io.headrace.ingest.tcp;

import io.headrace.core.sequencer.Claim;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.ingest.access.Token;
import io.headrace.ingest.access.Tokens;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.ReadOptions;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What a connection sends, and whether it is answered.
 *
 * @param claim the named producer's hold on its line count, or null if there is nothing to resume
 * @param syslog set if the lines are syslog messages
 */
record TcpSession(
        String stream,
        Format format,
        ReadOptions reading,
        boolean acknowledged,
        @Nullable String producer,
        @Nullable Claim claim,
        @Nullable Syslog syslog) {
    /** Three names of 128 characters and the longest token fit, with their keys. */
    static final int MAX_HANDSHAKE_BYTES = 1024;

    private static final Pattern HANDSHAKE = Pattern.compile("HEADRACE[ \t]+(\\d+)((?:[ \t].*)?)");
    private static final Pattern MISPLACED_TOKEN = Pattern.compile("(?is)\\W*HEADRACE.*?token\\s*[=:]");
    private static final Pattern HTTP_REQUEST = Pattern.compile("[A-Z]+ /\\S* HTTP/1\\.[01]");
    private static final String USAGE = "Write: HEADRACE 1 stream=NAME producer=NAME format=json|text token=SECRET";

    static TcpSession plain(String stream, Format format, ReadOptions reading) {
        return new TcpSession(stream, format, reading, false, null, null, null);
    }

    static TcpSession ofSyslog(String stream, Syslog syslog) {
        return new TcpSession(stream, Format.NDJSON, ReadOptions.DEFAULTS, false, null, null, syslog);
    }

    /** Whether a first line shows that an HTTP client has the wrong port. Text may well hold such a line. */
    boolean isStrayHttp(String line) {
        return format != Format.TEXT && HTTP_REQUEST.matcher(line).matches();
    }

    /** A handshake that is mistyped or out of place is a bad line, and must be stored without its token. */
    static @Nullable String withoutToken(UnsafeBuffer bytes, int start, int end) {
        String line = end - start > MAX_HANDSHAKE_BYTES ? "" : bytes.getStringWithoutLengthUtf8(start, end - start);
        Matcher token = MISPLACED_TOKEN.matcher(line);
        return token.lookingAt() ? line.substring(0, token.end()) : null;
    }

    static boolean isHandshake(String line) {
        return HANDSHAKE.matcher(line).matches();
    }

    /** The session that a handshake asks for, with this one's stream and format unless it names others. */
    TcpSession after(String handshake, Tokens tokens) {
        Matcher match = HANDSHAKE.matcher(handshake);
        if (!match.matches() || !match.group(1).equals("1")) {
            throw invalid("This server speaks version 1 only. " + USAGE);
        }
        String chosenStream = stream;
        Format chosenFormat = format;
        Map<String, String> options = new HashMap<>(reading.changes().parameters());
        String named = null;
        String token = "";
        for (String word : Pattern.compile("\\S+")
                .matcher(match.group(2))
                .results()
                .map(MatchResult::group)
                .toList()) {
            String value = word.substring(word.indexOf('=') + 1);
            if (!word.startsWith("token=") && value.contains("=")) {
                throw invalid("Put spaces between the settings. " + USAGE);
            }
            switch (word.substring(0, word.indexOf('=') + 1)) {
                case "stream=" -> chosenStream = Names.requireWritableStream(value);
                case "format=" -> chosenFormat = Format.parse(value);
                case "producer=" -> named = value;
                case "token=" -> token = value;
                case "envelope=", "keys=", "table=" -> options.put(word.substring(0, word.indexOf('=')), value);
                // Only the key is repeated, since the rest may be a token.
                default ->
                    throw invalid((word.matches("\\w{1,12}=.*")
                                    ? Names.quote(word.substring(0, word.indexOf('=')))
                                    : "A word")
                            + " is not a setting. " + USAGE);
            }
        }
        tokens.grant(token).require(Token.Right.WRITE).requireStream(chosenStream);
        if (named != null && !Names.isValid(named)) {
            throw invalid(Names.quote(named) + " is not a producer name. " + Names.RULE);
        }
        Claim hold = named == null ? null : new Claim("producer/" + chosenStream + "/" + named);
        return new TcpSession(chosenStream, chosenFormat, ReadOptions.of(options), true, named, hold, null);
    }

    /** A producer's position is its count of lines: eight bytes, big-endian. */
    static byte[] position(long lines) {
        return ByteBuffer.allocate(Long.BYTES).putLong(lines).array();
    }

    static long lines(byte[] position) {
        return position.length == 0 ? 0 : ByteBuffer.wrap(position).getLong();
    }

    private static HeadraceException invalid(String message) {
        return new HeadraceException(ErrorCode.HANDSHAKE_INVALID, message);
    }
}
