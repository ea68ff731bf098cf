package auth

import (
	"context"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

// shortestSecret is what RFC 7518 asks of HS256. A shorter one can be guessed
// offline, from any one token.
const shortestSecret = 32

var (
	secretAlgorithms = []string{"HS256", "HS384", "HS512"}
	rsaAlgorithms    = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512"}
	publicAlgorithms = append([]string{"ES256", "ES384", "ES512", "EdDSA"}, rsaAlgorithms...)
)

// JWTConfig is the setting gateway.jwt.
type JWTConfig struct {
	Secret     config.Secret   `yaml:"secret"`
	PublicKey  config.Path     `yaml:"public_key"`
	JWKS       config.URL      `yaml:"jwks"`
	Algorithms []string        `yaml:"algorithms"`
	Issuer     string          `yaml:"issuer"`
	Audience   string          `yaml:"audience"`
	Leeway     config.Duration `yaml:"leeway"`
}

// Validate asks for exactly one source of keys.
func (c JWTConfig) Validate() error {
	sources := slices.DeleteFunc([]string{c.Secret.Reveal(), string(c.PublicKey), string(c.JWKS)}, func(s string) bool { return s == "" })
	if len(sources) != 1 {
		return errors.New("give exactly one of secret, public_key (a PEM file) and jwks (a URL)")
	}
	if n := len(c.Secret.Reveal()); 0 < n && n < shortestSecret {
		return fmt.Errorf("the secret has %d bytes, and could be guessed; use at least %d, as from `openssl rand -hex 32`", n, shortestSecret)
	}
	return nil
}

// A JWT checks bearer tokens that are JSON Web Tokens.
type JWT struct {
	parser *jwt.Parser
	key    any     // or nil, and
	keys   *keySet // is not
}

// NewJWT reads a public key, but fetches nothing. It takes over the keys that
// previous, which may be nil, has fetched from the same URL.
func NewJWT(c JWTConfig, previous *JWT, log *slog.Logger) (*JWT, error) {
	j, fitting := new(JWT), publicAlgorithms
	switch {
	case c.PublicKey != "":
		var err error
		if j.key, fitting, err = readPublicKey(c.PublicKey); err != nil {
			return nil, fmt.Errorf("jwt.public_key: %w", err)
		}
	case c.JWKS == "":
		j.key, fitting = []byte(c.Secret.Reveal()), secretAlgorithms
	case previous != nil && previous.keys != nil && previous.keys.url == c.JWKS:
		j.keys = previous.keys
	default:
		j.keys = newKeySet(c.JWKS, log)
	}
	for _, algorithm := range c.Algorithms {
		if !slices.Contains(fitting, algorithm) {
			return nil, fmt.Errorf("jwt.algorithms: %q does not fit this kind of key; choose from %s", algorithm, strings.Join(fitting, ", "))
		}
	}
	if len(c.Algorithms) > 0 {
		fitting = c.Algorithms
	}
	options := []jwt.ParserOption{
		jwt.WithValidMethods(fitting), jwt.WithExpirationRequired(), jwt.WithLeeway(time.Duration(c.Leeway)),
		jwt.WithIssuer(c.Issuer), jwt.WithJSONNumber(), jwt.WithStrictDecoding(),
	}
	if c.Audience != "" {
		options = append(options, jwt.WithAudience(c.Audience))
	}
	j.parser = jwt.NewParser(options...)
	return j, nil
}

func readPublicKey(path config.Path) (key any, algorithms []string, _ error) {
	text, err := config.ReadPEM(path)
	if err != nil {
		return nil, nil, err
	}
	if key, err = jwt.ParseRSAPublicKeyFromPEM(text); err != nil {
		if key, err = jwt.ParseECPublicKeyFromPEM(text); err != nil {
			key, _ = jwt.ParseEdPublicKeyFromPEM(text)
		}
	}
	switch key := key.(type) {
	case *rsa.PublicKey:
		return key, rsaAlgorithms, nil
	case *ecdsa.PublicKey:
		return key, []string{fmt.Sprint("ES", min(key.Params().BitSize, 512))}, nil
	case ed25519.PublicKey:
		return key, []string{"EdDSA"}, nil
	}
	return nil, nil, fmt.Errorf("%s holds no RSA, ECDSA or Ed25519 public key; `openssl pkey -pubout` makes one of a private key", path)
}

// Identify implements [Checker].
func (j *JWT) Identify(ctx context.Context, req *message.Request) (*Identity, *access.Problem) {
	scheme, text, _ := strings.Cut(authorization(req), " ")
	if scheme == "" {
		return nil, nil
	}
	if !strings.EqualFold(scheme, "Bearer") {
		return nil, errNoBearer
	}
	claims := make(jwt.MapClaims)
	_, err := j.parser.ParseWithClaims(strings.TrimLeft(text, " "), claims, func(token *jwt.Token) (any, error) {
		if _, ok := token.Header["crit"]; ok {
			return nil, errors.New("no extension is understood") // RFC 7515, section 4.1.11
		}
		if j.keys != nil {
			return j.keys.find(ctx, token)
		}
		return j.key, nil
	})
	if err != nil {
		return nil, explain(err)
	}
	return identityOf(claims, "sub"), nil
}

// Missing implements [Checker].
func (*JWT) Missing() *access.Problem { return errNoBearer }

func explain(err error) *access.Problem {
	switch {
	case errors.Is(err, errNoKeys):
		return errNoKeys
	case errors.Is(err, jwt.ErrTokenMalformed):
		return unauthorized("the token is not a JWT")
	case errors.Is(err, jwt.ErrTokenExpired):
		return unauthorized("the token has expired")
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return unauthorized("the token is not valid yet")
	case errors.Is(err, jwt.ErrTokenInvalidIssuer):
		return unauthorized("the token is from another issuer")
	case errors.Is(err, jwt.ErrTokenInvalidAudience):
		return unauthorized("the token is for another audience")
	case errors.Is(err, jwt.ErrTokenInvalidClaims):
		return unauthorized("the token lacks a valid exp, iss or aud")
	}
	return unauthorized("the token is not signed with a known key and algorithm")
}
