package io.headrace.plugins.aws;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.config.Secret;
import io.headrace.engine.config.Setting;
import io.headrace.kit.config.Inlined;
import io.headrace.kit.remote.Authorities;
import io.headrace.kit.remote.Remote;
import io.headrace.kit.remote.ServerUrl;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.client.builder.AwsSyncClientBuilder;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.ApiCallTimeoutException;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;

/** How to reach a service of Amazon's, or one that speaks like it. */
public record Account(
        @Setting(
                doc =
                        "The region. Left out, it is us-east-1 with an endpoint, and otherwise found as Amazon's tools find it.",
                optional = true)
        @Nullable
        String region,

        @Setting(doc = "The URL of a server to use instead of Amazon's.", optional = true) @Nullable
        ServerUrl endpoint,

        @Setting(
                doc = "An access key's id. Left out, credentials are found as Amazon's tools find them.",
                optional = true)
        @Nullable
        String accessKey,

        @Setting(doc = "Its secret.", optional = true) @Nullable
        Secret secretKey,

        @Setting(doc = "Its session token, if it is temporary.", optional = true) @Nullable
        Secret sessionToken,

        @Setting(doc = Authorities.DOC, optional = true) @Nullable
        Path ca)
        implements Inlined {
    private static final Pattern BAD_LOGIN = Pattern.compile(
            "InvalidAccessKeyId|SignatureDoesNotMatch|InvalidClientTokenId|UnrecognizedClient.*|InvalidSignature.*|ExpiredToken.*|InvalidToken.*");
    private static final Pattern MISSING =
            Pattern.compile("NoSuchBucket|ResourceNotFoundException|.*NonExistentQueue|QueueDoesNotExist");

    public Account {
        Optional.ofNullable(endpoint).ifPresent(url -> url.requireScheme("endpoint", "http", "https"));
        if ((accessKey == null) != (secretKey == null) || (sessionToken != null && accessKey == null)) {
            throw new IllegalArgumentException("accessKey and secretKey go together. Set both, or neither.");
        }
    }

    /** A mistake is an {@link IllegalArgumentException}. */
    public void verify() {
        Authorities.read(ca);
    }

    /** {@code subject} is like "The bucket b". */
    public Remote remote(String subject) {
        return new Remote(
                subject + (endpoint != null ? " at " + endpoint : region != null ? " in " + region : ""),
                Account::explain);
    }

    public <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C> C connect(B builder) {
        if (region != null || endpoint != null) {
            builder.region(region == null ? Region.US_EAST_1 : Region.of(region));
        }
        if (endpoint != null) {
            builder.endpointOverride(endpoint.uri());
        }
        if (accessKey != null && secretKey != null) {
            builder.credentialsProvider(StaticCredentialsProvider.create(
                    sessionToken == null
                            ? AwsBasicCredentials.create(accessKey, secretKey.reveal())
                            : AwsSessionCredentials.create(accessKey, secretKey.reveal(), sessionToken.reveal())));
        }
        builder.overrideConfiguration(calls -> calls.addExecutionInterceptor(new RetryLimit()));
        return builder.httpClientBuilder(Apache5HttpClient.builder()
                        .connectionTimeout(Duration.ofSeconds(5))
                        .socketTimeout(Remote.TIMEOUT)
                        .tlsTrustManagersProvider(Authorities.read(ca)::managers))
                .build();
    }

    private static @Nullable String explain(Throwable failure) {
        if (failure instanceof ApiCallTimeoutException) {
            return Remote.SILENT;
        }
        if (!(failure instanceof AwsServiceException refusal) || refusal.awsErrorDetails() == null) {
            String words = String.valueOf(failure.getMessage());
            return words.startsWith("Unable to load credentials")
                    ? "no credentials were found. Set accessKey and secretKey, or give this machine a role."
                    : words.startsWith("Unable to load region") ? "no region was found. Set region." : null;
        }
        String code = requireNonNullElse(refusal.awsErrorDetails().errorCode(), "status " + refusal.statusCode());
        if (BAD_LOGIN.matcher(code).matches()) {
            return "it refused the login (" + code + "). Check accessKey and secretKey.";
        }
        if (MISSING.matcher(code).matches()) {
            return "it does not exist. Create it, or check its name and region.";
        }
        return code + ": "
                + requireNonNullElse(refusal.awsErrorDetails().errorMessage(), "it refused")
                        .replaceFirst("\\.$", "")
                + (refusal.statusCode() == 403 || code.startsWith("AccessDenied")
                        ? ". Grant the account this right."
                        : refusal.statusCode() >= 500 || refusal.isThrottlingException()
                                ? ". It is tried again."
                                : ". Check endpoint and region.");
    }
}
