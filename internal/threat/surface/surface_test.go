package surface_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"docket/internal/filetree"
	"docket/internal/guard"
	"docket/internal/symbols"
	"docket/internal/threat/surface"
)

const anchorProgram = `#[program]
pub mod vault {
    pub fn withdraw(ctx: Context<Withdraw>, amount: u64, memo: u8) -> Result<()> {
        require!(amount > 0, Error::Zero);
        pay(&ctx, amount)
    }
    pub fn set_fee(ctx: Context<SetFee>) -> Result<()> {
        let next = ctx.remaining_accounts[0].key();
        Ok(())
    }
}
fn pay(ctx: &Context<Withdraw>, amount: u64) -> Result<()> {
    token::transfer(CpiContext::new_with_signer(program, accounts, seeds), amount)
}
#[account]
pub struct Pool { pub admin: Pubkey, pub fee: u64 }
#[derive(Accounts)]
pub struct Withdraw<'info> {
    pub owner: Signer<'info>,
    #[account(mut, token::authority = owner)]
    pub shares: Box<Account<'info, TokenAccount>>,
    #[account(mut, seeds = [b"vault"], bump)]
    pub vault: Account<'info, TokenAccount>,
    pub token_program: UncheckedAccount<'info>,
}
#[derive(Accounts)]
pub struct SetFee<'info> {
    #[account(mut, has_one = admin @ Error::NotAdmin)]
    pub pool: Account<'info, Pool>,
    pub admin: Signer<'info>,
}
`

const contract = `contract Bank {
    mapping(address => uint256) public balances;
    function withdraw(uint256 amount) external {
        require(balances[msg.sender] >= amount);
        (bool ok, ) = msg.sender.call{value: amount}("");
    }
    function sweep(address to) external onlyOwner nonReentrant { token.safeTransfer(to, 1); }
    function pause() public {
        address caller = msg.sender;
        if (caller != guardian) { revert Denied(); }
    }
    function poke() external { last = block.number; }
    function total() external view returns (uint256) { return 1; }
}
`

const goServer = `package web

type User struct {
	PasswordHash string
}

func routes(e *echo.Echo) {
	e.GET("/health", health)
	api := e.Group("/api")
	api.Use(requireAuth)
	api.GET("/files/:name", download)
	m.Group("/admin", func() {
		m.Post("/users", health)
	}, reqAdmin)
	client.Get("/not/"+id, options)
}

func health(c echo.Context) error { return nil }

func download(c echo.Context) error {
	data, _ := os.ReadFile(c.Param("name"))
	return c.Blob(data)
}

func (s *Service) DeleteUser(ctx context.Context, req *pb.DeleteUserRequest) (*pb.Empty, error) {
	user := s.fetchCurrentUser(ctx)
	return nil, nil
}

var serve = &cobra.Command{Use: "serve [flags]", Run: run}
`

const pythonApp = `@app.route("/report", methods=["POST"])
@login_required
def report():
    subprocess.run(request.args["tool"])

@cherrypy.tools.is_admin()
class Users:
    @cherrypy.expose
    def index(self):
        return 1

@app.get("/")
@auth(on=False)
def home():
    return 1
`

var guards = sync.OnceValue(guard.Builtin)

func find(t testing.TB, path, source string) *surface.Map {
	t.Helper()
	m, err := surface.Find(t.Context(), filetree.FromMap(map[string][]byte{path: []byte(source)}), nil, guards())
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestFind(t *testing.T) {
	for _, tc := range []struct {
		path, source string
		// entries are all of them; open and assets are some.
		entries, open, assets []string
	}{
		{"programs/vault/src/lib.rs", anchorProgram,
			[]string{"withdraw depositor", "set_fee keyholder pool.admin"},
			[]string{"Account [token_program]", "Input [memo]", "Account [remaining_accounts]", "CPI [pay]"},
			[]string{"vault balances", "pool.admin", "Pool"}},
		{"src/Bank.sol", contract,
			[]string{"Bank.withdraw depositor", "Bank.sweep keyholder onlyOwner", "Bank.pause keyholder guardian", "Bank.poke anyone"},
			[]string{"CPI [withdraw: call]", "Input [poke]"},
			[]string{"Bank balances", "onlyOwner", "guardian"}},
		{"web/routes.go", goServer,
			[]string{"GET /health anyone", "GET /api/files/:name user", "POST /admin/users administrator", "serve operator", "DeleteUser user"},
			[]string{"Input [GET /health]", "CPI [download: os.ReadFile]"},
			[]string{"User", "files on the host"}},
		{"app/main.py", pythonApp,
			[]string{"/report user", "Users.index administrator", "GET / anyone"},
			[]string{"Input [GET /]", "CPI [report: subprocess.run]"}, nil},
		{"src/server.js", "app.post('/pay', requireAuth, (req, res) => { db.query('select ' + req.body.id) })\n",
			[]string{"POST /pay user"}, []string{"CPI [POST /pay: db.query]"}, []string{"the database"}},
		{"src/Api.java", "class Api {\n  @GetMapping(\"/a\")\n  @Secured(\"x\")\n  public String a(String b) {\n    return b;\n  }\n}\n",
			[]string{"GET /a user"}, nil, nil},
		{"lib/url.c", "int parse_url(char *in, int n)\n{\n" + strings.Repeat("  step(in);\n", 8) + "  memcpy(out, in, n);\n}\n",
			[]string{"parse_url supplier"}, []string{"Input [parse_url]", "CPI [parse_url: memcpy]"}, nil},
	} {
		t.Run(tc.path, func(t *testing.T) {
			m := find(t, tc.path, tc.source)
			var entries, open []string
			for _, e := range m.Entries {
				entries = append(entries, strings.TrimSpace(fmt.Sprint(e.Name, " ", e.Role, " ", e.Key)))
			}
			for _, c := range m.Crossings {
				if len(c.Checks) == 0 {
					open = append(open, fmt.Sprint(c.Kind, " ", c.Names))
				}
			}
			if !slices.Equal(entries, tc.entries) {
				t.Errorf("entries are %q, want %q", entries, tc.entries)
			}
			if !slices.Equal(open, tc.open) {
				t.Errorf("crossings without a check are %q, want %q", open, tc.open)
			}
			for _, name := range tc.assets {
				if !slices.ContainsFunc(m.Assets, func(a surface.Asset) bool { return a.Name == name }) {
					t.Errorf("no asset %q in %v", name, m.Assets)
				}
			}
		})
	}
}

func TestJoinedCrossingKeepsEveryEntry(t *testing.T) {
	m := find(t, "web.go", `package web
func routes(e *echo.Echo) {
	e.GET("/backup", backup, requireAdmin)
	e.GET("/logs", logs, requireAdmin)
	e.GET("/avatar", avatar)
}
func backup(c echo.Context) error { return os.Remove(c.Param("name")) }
func logs(c echo.Context) error { return send(c.Param("name")) }
func avatar(c echo.Context) error { return send(c.Param("name")) }
func send(name string) error { return os.Open(name) }
`)
	var reaching []string
	for _, c := range m.Crossings {
		for _, e := range c.Entries {
			if c.Kind == surface.Call {
				reaching = append(reaching, e.Name)
			}
		}
	}
	if want := []string{"GET /backup", "GET /logs", "GET /avatar"}; !slices.Equal(reaching, want) {
		t.Errorf("the files are opened from %q, want %q", reaching, want)
	}
}

func TestUncitablePathIsListed(t *testing.T) {
	if m := find(t, "a|b.py", pythonApp); len(m.Entries) != 0 || len(m.Unread) != 1 {
		t.Errorf("got %d entries, and %q unread", len(m.Entries), m.Unread)
	}
}

// Code that stops anywhere, or lacks any one token, is still read.
func TestBrokenCode(t *testing.T) {
	for path, source := range map[string]string{"src/lib.rs": anchorProgram, "a.sol": contract, "a.go": goServer, "a.py": pythonApp} {
		for _, token := range symbols.Tokens(symbols.LanguageOf(path), []byte(source)) {
			requirePlaces(t, path, source[:token.End()])
			requirePlaces(t, path, source[:token.Offset]+source[token.End():])
		}
	}
}

func requirePlaces(t *testing.T, path, source string) {
	t.Helper()
	m, lines := find(t, path, source), strings.Count(source, "\n")+1
	for _, c := range m.Crossings {
		if len(c.Entries) == 0 || len(c.Names) == 0 || c.At.Line < 1 || c.At.Line > lines {
			t.Fatalf("crossing %+v in:\n%s", c, source)
		}
	}
}

func FuzzFind(f *testing.F) {
	paths := []string{"src/lib.rs", "a.sol", "a.go", "a.py", "server.js", "a.java", "a.c", "a_controller.rb", "a.php"}
	for i, source := range []string{anchorProgram, contract, goServer, pythonApp} {
		f.Add(uint8(i), source)
	}
	f.Fuzz(func(t *testing.T, language uint8, source string) {
		requirePlaces(t, paths[int(language)%len(paths)], source)
	})
}
