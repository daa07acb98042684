package io.headrace.plugins.salesforce;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.config.Secret;
import io.headrace.kit.RetryLater;
import io.headrace.kit.json.JsonSpan;
import io.headrace.kit.remote.Authorities;
import io.headrace.kit.remote.Remote;
import io.headrace.kit.remote.ServerUrl;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A login to an org. Salesforce does not say when an access token expires, so callers {@link #renew} it once it is refused. */
final class Session {
    /** A refusal lasts until someone mends it. Meanwhile each try counts towards the org's limits on logins and requests. */
    static final Duration PAUSE_AFTER_REFUSAL = Duration.ofMinutes(1);

    private static final Pattern IDENTITY = Pattern.compile(".*/id/(\\w+)/\\w+");

    private final Org org;
    private final Authorities trusted;
    private String token = "";
    private String orgId = "";
    private URI instance;

    Session(Org org) throws IOException {
        this.org = org;
        this.trusted = Authorities.read(org.ca());
        this.instance = org.url().uri();
        renew();
    }

    /** Logs in again. */
    void renew() throws IOException {
        URI login = org.url().uri();
        Map<String, String> grant = grant();
        String form = grant.entrySet().stream()
                .map(field -> field.getKey() + "=" + URLEncoder.encode(field.getValue(), UTF_8))
                .collect(Collectors.joining("&"));
        Reply reply = Reply.to(
                HttpRequest.newBuilder(URI.create(login.toString().replaceFirst("/+$", "") + "/services/oauth2/token"))
                        .header("Content-Type", "application/x-www-form-urlencoded")
                        .header("Accept", "application/json")
                        .POST(HttpRequest.BodyPublishers.ofString(form))
                        .build(),
                trusted,
                Remote.TIMEOUT);
        if (!reply.isOk()) {
            String cause = Reply.nameOf(login) + ": the login fails (" + conceal(reply.complaint()) + "). ";
            throw reply.status() >= 500
                    ? new IOException(cause + "Check the org's status at Salesforce.")
                    : new RetryLater(cause + loginFix(), PAUSE_AFTER_REFUSAL);
        }
        accept(reply.json());
    }

    String token() {
        return token;
    }

    String orgId() {
        return orgId;
    }

    /** The server that the login host named for the org's APIs. */
    URI instance() {
        return instance;
    }

    Authorities trusted() {
        return trusted;
    }

    /** Takes the secrets out of a server's words, in case it has quoted the request. */
    String conceal(String text) {
        String concealed = text.replaceAll("eyJ[\\w-]+\\.[\\w-]+\\.[\\w-]+", "(secret)");
        for (Secret secret : new Secret[] {Secret.parse(token), org.clientSecret(), org.refreshToken()}) {
            if (secret != null && !secret.reveal().isEmpty()) {
                concealed = concealed
                        .replace(secret.reveal(), "(secret)")
                        .replace(URLEncoder.encode(secret.reveal(), UTF_8), "(secret)");
            }
        }
        return concealed;
    }

    private Map<String, String> grant() {
        if (org.privateKey() != null) {
            return Map.of(
                    "grant_type",
                    "urn:ietf:params:oauth:grant-type:jwt-bearer",
                    "assertion",
                    JwtAssertion.sign(org, org.privateKey(), Instant.now()));
        }
        Map<String, String> grant = new LinkedHashMap<>();
        grant.put("grant_type", org.refreshToken() == null ? "client_credentials" : "refresh_token");
        grant.put("client_id", org.clientId());
        Optional.ofNullable(org.clientSecret()).ifPresent(secret -> grant.put("client_secret", secret.reveal()));
        Optional.ofNullable(org.refreshToken()).ifPresent(secret -> grant.put("refresh_token", secret.reveal()));
        return grant;
    }

    private String loginFix() {
        if (org.privateKey() != null) {
            return "Check url, clientId, user and privateKey, and that the user is authorised for the app.";
        }
        return org.refreshToken() != null
                ? "Check url, clientId and clientSecret, and replace refreshToken if it has expired or was revoked."
                : "Check clientId and clientSecret, that url is the org's My Domain address, and that the app allows the client credentials flow.";
    }

    private void accept(JsonSpan granted) throws IOException {
        String newToken = granted.get("access_token").text();
        Matcher identity = IDENTITY.matcher(granted.get("id").text());
        String named = granted.get("instance_url").text();
        if (!newToken.matches("\\p{Graph}+") || !identity.matches() || !named.matches("https?://[\\w.:\\[\\]-]+/?")) {
            throw new RetryLater(
                    Reply.nameOf(org.url().uri())
                            + ": its answer lacks a token, an instance or an identity. Check url.",
                    PAUSE_AFTER_REFUSAL);
        }
        ServerUrl server = ServerUrl.parse(named.replaceFirst("/$", ""));
        if (!server.is("https") && !(Org.isPlainLoopback(org.url()) && Org.isPlainLoopback(server))) {
            throw new RetryLater(
                    Reply.nameOf(org.url().uri()) + ": it names the instance " + server
                            + ", where the token would travel unencrypted. Check url.",
                    PAUSE_AFTER_REFUSAL);
        }
        token = newToken;
        orgId = identity.group(1);
        instance = server.uri();
    }
}
