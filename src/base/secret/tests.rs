//! Tests masking on texts with secrets, and on texts without.

use super::*;

/// Stands in for `@@` in the cases, so that no line here looks like a real key to a scanner.
const RANDOM: &str = "MADEUP0123456789abcdefMADEUP";

#[test]
fn each_kind_of_secret_is_masked() {
    for (text, expected) in [
        ("use sk-ant-api03-@@ now", "use sk-ant-*** now"),
        (
            "(ghp_@@), é\\nglpat-@@ a%20hf_@@",
            "(ghp_***), é\\nglpat-*** a%20hf_***",
        ),
        ("deploy-with-sk-proj-@@", "deploy-with-sk-proj-***"),
        (
            "AKIAMADEUPMADEUPMADE, 12345678:AA@@01234",
            "AKIA***, 12345678:***",
        ),
        ("it is eyJ@@.eyJ@@.a-b_c.", "it is eyJ***."),
        (
            "https://hooks.slack.com/services/T01/B02/@@",
            "https://hooks.slack.com/services/***",
        ),
        (
            "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4\n@@\nab==\n-----END RSA PRIVATE KEY----- ok",
            "-----BEGIN RSA PRIVATE KEY-----***-----END RSA PRIVATE KEY----- ok",
        ),
        (
            "-----BEGIN PRIVATE KEY----- @@ @@ is cut",
            "-----BEGIN PRIVATE KEY-----***is cut",
        ),
        (
            "-H 'Authorization: Bearer opaque' u",
            "-H 'Authorization: Bearer ***' u",
        ),
        ("Authorization: token @@", "Authorization: token ***"),
        (
            "send bearer a1b2c3d4e5. Basic dXNlcjpwYXNz",
            "send bearer ***. Basic ***",
        ),
        (
            "postgres://ada:p@ss@db/shop redis://:a/b@db",
            "postgres://ada:***@db/shop redis://:***@db",
        ),
        (
            "PGPASSWORD=horse psql; export API_KEY='a-b'",
            "PGPASSWORD=*** psql; export API_KEY='***'",
        ),
        (
            "DB_PASS=\"two words\" PIN_PASSWORD=1234",
            "DB_PASS=\"***\" PIN_PASSWORD=***",
        ),
        (
            "AWS_SECRET_ACCESS_KEY=/@@/x+y STRIPE_KEY=@@",
            "AWS_SECRET_ACCESS_KEY=*** STRIPE_KEY=***",
        ),
        (
            "--api-key @@ --token=abc --password horse",
            "--api-key *** --token=*** --password ***",
        ),
        (
            r#"{"apiKey": "abc", \"client_secret\":\"x\"}"#,
            r#"{"apiKey": "***", \"client_secret\":\"***\"}"#,
        ),
        (
            "password: horse\nuser: ada\nx-api-key: @@",
            "password: ***\nuser: ada\nx-api-key: ***",
        ),
        (
            "/cb?access_token=abc&key=@@&page=2",
            "/cb?access_token=***&key=***&page=2",
        ),
        (
            "the password is 4821, пароль 19840321Q.x",
            "the password is ***, пароль ***",
        ),
        (
            "my password is hunter2, thanks",
            "my password is ***, thanks",
        ),
        ("TOKEN=0b5a7c1e-5d0f-4a55-9a0e-3f1c2d7b8e64", "TOKEN=***"),
        (
            "curl -u ada:horse u; mysql -phunter2 shop",
            "curl -u ada:*** u; mysql -p*** shop",
        ),
        (
            "sshpass -p horse ssh -p 22 box",
            "sshpass -p *** ssh -p 22 box",
        ),
    ] {
        assert_eq!(mask(&text.replace("@@", RANDOM)), expected, "{text}");
        assert_eq!(mask(expected), expected, "a second time");
    }
}

#[test]
fn a_value_is_masked_however_it_is_set_out() {
    for text in [
        "my password is: @@",
        "The password is `@@`.",
        "**Password:** `@@`",
        "DB_PASSWORD_PROD=@@",
        "db.password = @@",
        "- name: DB_PASSWORD\n  value: @@",
        "<password>@@</password>",
        "Server=db;Pwd=@@;",
        "| SMTP_PASS | @@ |",
        "CREATE USER ada WITH PASSWORD '@@';",
        "os.getenv(\"PGPASSWORD\", \"@@\")",
        "${DB_PASS:-@@}",
        "ENV DB_PASSWORD @@",
        "password: str = \"@@\"",
        "use @@ as the password",
        "login with ada / @@",
        "curl -su ada:@@ u",
        "redis-cli -a @@ ping",
        "echo '@@' | sudo -S ls",
        "Пароль: @@",
        "密码是@@",
    ] {
        for password in ["hunter2madeup", "Tiger-garden-2041", "x7#Kq9!mZ2"] {
            assert_eq!(
                mask(&text.replace("@@", password)),
                text.replace("@@", "***")
            );
        }
    }
    assert_eq!(
        mask("DB_PASSWORD='$hunter2madeup' PW_PASSWORD='-hunter2madeup'"),
        "DB_PASSWORD='***' PW_PASSWORD='***'"
    );
}

#[test]
fn a_password_of_plain_words_is_masked_where_it_is_named() {
    for (text, password) in [
        ("POSTGRES_PASSWORD: @@\n", "my_secret_password"),
        ("password: @@", "john.smith"),
        ("app password: @@", "qwxz rtpl mnbv kjhg"),
        ("SMTP_PASS=@@\nPORT=25", "qwxz rtpl mnbv kjhg"),
        ("password: @@", "correct horse battery staple"),
        (
            "MNEMONIC=\"@@\"",
            "zoo wrap that toy tent slab rug pond owl nut mix log",
        ),
        ("[db]\npassword = @@\n", "sunshine"),
        ("my password is @@", "sunshine"),
        ("define('DB_PASSWORD', '@@');", "sunshine"),
        ("machine h login ada password @@", "sunshine"),
        ("DSN=ada:@@@tcp(db:3306)/shop", "sunshine"),
        ("{\"password\": \"@@\"}", "%Madeupsecret"),
        ("keytool -storepass @@ -list", "Summer2024"),
        (
            "The password for the staging database on the new server is @@",
            "Summer2024!",
        ),
        ("try @@ instead", "bL$ApDcpE!qqpGub6MSn"),
    ] {
        assert_eq!(
            mask(&text.replacen("@@", password, 1)),
            text.replacen("@@", "***", 1)
        );
    }
}

/// Makes random keys in the alphabets that providers use.
fn random_keys() -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(7);
    let letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    let base64 = format!("{letters}+/");
    let url_safe = format!("{letters}-_");
    let capitals_and_digits = &letters[26..];
    let formats = [
        (letters, 24),
        (letters, 40),
        (&base64, 40),
        (&url_safe, 43),
        ("0123456789abcdef", 32),
        (capitals_and_digits, 32),
    ];
    let mut keys = Vec::new();
    for (alphabet, length) in formats.repeat(200) {
        let key = (0..length)
            .map(|_| char::from(random.choice(alphabet.bytes()).unwrap()))
            .collect();
        keys.push(key);
    }
    keys
}

#[test]
fn nearly_every_random_key_is_masked_without_a_name() {
    let keys = random_keys();
    let leaked = keys
        .iter()
        .filter(|key| mask(&format!("try {key} instead.")) != "try *** instead.")
        .count();
    assert!(leaked * 50 < keys.len(), "{leaked} of {}", keys.len());
    assert!(keys.iter().all(|key| mask_label(key) == key.as_str()));
}

#[test]
fn a_secret_that_was_learnt_is_masked_anywhere_unless_it_is_an_ordinary_word() {
    let mut known = KnownSecrets::default();
    known.learn(
        "DB_PASSWORD=hunter2madeup POSTGRES_PASSWORD=postgres, the password is blue-horse-staple",
    );
    assert_eq!(
        known.mask("é hunter2madeup, xblue-horse-staple postgres"),
        "é ***, x*** postgres"
    );
}

#[test]
fn prose_code_and_ids_stay_as_they_are() {
    for text in [
        "revert 3c6ef372a54ff53a510e527f9b05688c1f83d9ab in task-runner, key=0b5a7c1e-5d0f-4a55-9a0e-3f1c2d7b8e64",
        "max_tokens=4096 MAX_TOKEN=4096 sort_key=name SORT_KEY=created_at <li key={item.id}>",
        "sk-learn-0-24-upgrade-notes npm_config_cache_directory hf_hub_download",
        "Basic usage of a Bearer token, or Bearer authentication. Basic TypeScript",
        "TOKEN=$GITHUB_TOKEN PASSWORD=\"${PW}\" API_KEY=<yours> SECRET= next --token-file=/a",
        "SSH_PRIVATE_KEY=~/.ssh/id_ed25519 TLS_KEY=/etc/tls/a1b2c3d4.pem PWD=/srv",
        "const token = await getToken2(); f(api_key=api_key, password=self.password); token: string",
        "if password == 'x' then; the password: it is not shown; pass --token to the command",
        "http://localhost:3000/@vite/client ssh://git@host:22/a https://u:${PASS}@host",
        "a file that begins with -----BEGIN PRIVATE KEY----- is a key",
        "sed 's/^API_KEY=.*/x/'; grep -E '^API_KEY=|^B' API_KEY=YOUR_KEY SECRET_KEY=sk-...",
        "The token is ERC20Token, fn(privateKey: Uint8Array), test_pass=12 PASSWORD_MIN_LENGTH=8 TOKEN_STRATEGY=jwt",
        "the password is hashed with argon2id or pbkdf2_sha256; password login failed for root@10.0.0.7 on 2026-01-02T03:04",
        "AbstractSingletonProxyFactoryBean2Test XMLHttpRequestUploadEventTarget cd /home/a/hf_llama2finetune_v2_results",
        "toolu_01SgXq9jZkeHvtdQa29wSz4w, /var/folders/zq/k7x9vq2jw4zb8r5t0000gn/T, dist/index-Bq7xZ2kVw9JfK4mQ.js",
        "sha256:3c6ef372a54ff53a510e527f9b05688c1f83d9ab3c6ef372a54ff53a510e527f, see the password form in src/auth2/Login.tsx",
        "my password is expired\nthe password is incorrect\npassword: must have eight letters\npassword: req.body.password",
        "fix token refresh (3c6ef372a54ff53a510e527f9b05688c1f83d9ab); git show 3c6ef372a54ff53a510e527f9b05688c1f83d9ab # token",
        "printf 'password=%s' x; PASSWORD=%DB_PASSWORD%; need(\"DB_PASSWORD\", \"DB_USER\")",
        "isLoggedIn&&hasXmlBody, git log --format=%H%x1f%an%x1f%aI%x1f%s",
        "docker run -u 1000:1000 x; mysql -p shop; mkdir -p a",
    ] {
        assert_eq!(mask(text), text);
    }
}
