package io.headrace.plugins.aws;

import io.headrace.rig.Daemon;
import java.net.URI;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.regions.Region;

/** Made-up credentials for the servers that stand in for Amazon's. */
final class Aws {
    static final String USER = "till";
    static final String SECRET = "open-sesame";

    private Aws() {}

    static String keys(String address) {
        return "endpoint: 'http://%s', accessKey: %s, secretKey: %s".formatted(address, USER, SECRET);
    }

    static <B extends AwsClientBuilder<B, C>, C> C client(B builder, Daemon server) {
        return builder.region(Region.US_EAST_1)
                .endpointOverride(URI.create("http://127.0.0.1:" + server.port))
                .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create(USER, SECRET)))
                .build();
    }
}
