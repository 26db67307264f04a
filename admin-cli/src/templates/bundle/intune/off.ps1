# Unregisters the managed maisecrets hooks without running maisecrets. The policy stays.
# To register them again: maisecrets @INSTALL@
param(
    [string] $DropIn = '@CLAUDE_CODE_FILE@',
    [string] $Requirements = '@CODEX_FILE@'
)
$ErrorActionPreference = 'Stop'

if (Test-Path -LiteralPath $DropIn) {
    Remove-Item -LiteralPath $DropIn -Force
    Write-Output 'Unregistered from Claude Code'
}

if (-not (Test-Path -LiteralPath $Requirements)) { exit 0 }
$text = [IO.File]::ReadAllText($Requirements)
if ($text -cnotmatch '(?m)^\s*# BEGIN maisecrets') { exit 0 }

$ours = $false
$header = $false
$kept = foreach ($raw in $text -split '(?<=\n)') {
    $line = $raw.Trim()
    if ($ours -or $line -ceq '# BEGIN maisecrets') {
        $ours = $line -cne '# END maisecrets'
        continue
    }
    $added = $line.EndsWith('# added by maisecrets')
    # Our [features] header stays only for a key that somebody has put below it.
    if ($line.StartsWith('[')) { $header = $added }
    if ($added) { continue }
    if ($header -and $line -and -not $line.StartsWith('#')) {
        "[features]`n"
        $header = $false
    }
    $raw -creplace '^# set aside by maisecrets: '
}
if ($ours) {
    throw "$Requirements lacks the line '# END maisecrets'; remove our hooks by hand"
}

# Codex does not start with half a file, so the new one takes its place in one step.
$draft = "$Requirements.$([guid]::NewGuid())"
[IO.File]::WriteAllText($draft, -join $kept)
[IO.File]::Replace($draft, $Requirements, [NullString]::Value)
Write-Output 'Unregistered from Codex'
